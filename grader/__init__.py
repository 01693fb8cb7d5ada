"""The course: people, exercises, submissions and their delivery, with the portal, API and CLI.

Nothing here is public Python: use the `warpgrade` command or the HTTP API.
"""

__all__: list[str] = []
