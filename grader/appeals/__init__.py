"""Regrade requests: a student's message about one submission, and the staff's answer."""
