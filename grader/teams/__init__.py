"""Forming and changing teams: by students, who invite and accept, and by staff.

Each change locks the exercise, then the students who move, then their teams. A submission locks its sender and then
the team, so it is sent either wholly before a change or wholly after it.
"""
