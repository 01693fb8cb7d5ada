"""Turns code into the hashes by which copies are found. It compares nothing: `grader.similarity` does.

There are three views. `tokens` keeps the author's spelling. `data_flow` and `compiled` are graphs, of the source and of
the optimised PTX, in which names, order, helper functions and dead code have left no trace.
"""
