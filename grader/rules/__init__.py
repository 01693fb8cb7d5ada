"""Deadlines, penalties, grace days and attempts.

`rulebook` and `models` keep the rules in the database. All the rest is pure, and is given the time.
"""
