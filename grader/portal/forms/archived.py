"""Which forms an archived course's pages draw disabled. It is the database's session that refuses them."""

from urllib.parse import unquote, urlsplit

from flask import current_app, g

STILL_OPEN = (
    *("roster.", "students.link", "students.erase", "settings.set_role", "settings.remove_member", "tokens."),
    *("leaderboards.", "speed.remove_name", "similarity.", "lti_", "grade_return."),
)
"""What the endpoints begin with whose forms change no work, grade, rule or exercise."""


def is_closed(action: str) -> bool:
    if "course" not in g or g.course.archived_at is None:
        return False
    endpoint, _ = current_app.url_map.bind("").match(unquote(urlsplit(action).path), "POST")
    return not endpoint.startswith(STILL_OPEN)
