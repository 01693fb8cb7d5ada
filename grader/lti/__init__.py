"""LTI 1.3 Advantage, as a tool: registration, launches, Deep Linking, the roster and grade return.

The names are the standard's. A platform is an LMS, a context is one of its courses, and a link is an assignment there.
"""
