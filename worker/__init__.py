"""Source and exercise in, report out. The worker knows no student and no database.

The stages of grading are `compile`, `simulate`, `gpu` and `report`; `judge` drives the two engines
with an `exercise`'s harness, `host` runs a student's host code, and `sandbox` confines them all.
`grading` supervises one job, and `queue` brings jobs from Redis.

`worker.harness` is Warpgrade's only public Python. Every other module is private.
"""

__version__ = "0.1.0"
__all__ = ["harness"]
