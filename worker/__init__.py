"""Source and exercise in, report out. The worker knows no student and no database.

The stages of grading are `compile`, `simulate`, `gpu` and `report`; `judge` drives the two engines
with an exercise's harness, and `sandbox` confines them all.

`worker.harness` is Warpgrade's only public Python. Every other module is private.
"""

__version__ = "0.1.0"
__all__ = ["harness"]
