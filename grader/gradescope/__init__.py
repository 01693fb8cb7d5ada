"""One exercise as an autograder for Gradescope. It needs no database.

`packing` writes the zip, whose `scripts` call `grading` inside Gradescope's container. `results` words the outcome.
"""
