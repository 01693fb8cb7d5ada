"""Mirrors `grader` and `worker`. `support` holds what the tests share."""
