"""Grading submissions again, on the side.

A regrade gives each chosen submission a new run, which waits behind live work. Nothing counts until it is applied,
which only moves each submission's pointer to its current run; so it can be undone.
"""
