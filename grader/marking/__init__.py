"""Marking by hand: whose work waits, who has taken it, the deductions that staff share, and releasing the marks."""
