"""Visiting every route of a course."""

import base64
import re
from io import BytesIO

from tests.support import builders
from tests.support.builders import SOURCE

IN_PATHS = {"form": "csv", "step": "undo", "code": "data-race", "name": "report.pdf"}
FIELDS = {
    **dict.fromkeys(["message", "confirm", "text", "students"], "ann"),
    **dict.fromkeys(["points", "line", "grace_days"], "1"),
    "time_zone": "UTC",
    "due": "2199-12-01",
    "counts": "best",
    "exercise": "add",
    "change": "open",
    "source:program": "int main() {}",
    "held": base64.b64encode(b"login\nnewcomer\n").decode(),
}


class Visitor:
    def __init__(self, app, course, account):
        builders.set_password(course, account)
        self.browser, self.headers = app.test_client(), builders.bearer(course, account)
        builders.post_form(self.browser, "/login", login=account.login, password=builders.PASSWORD)
        self.token = re.search(r'name="csrf_token" value="([^"]+)"', self.browser.get("/courses").text)[1]

    def open(self, method, path):
        data = FIELDS | {"csrf_token": self.token, "file": (BytesIO(SOURCE), "a.cu")} if method == "POST" else None
        return self.browser.open(path, method=method, data=data, headers=self.headers if "/api/" in path else {})


def visits(app, slug, row=1):
    """The method, the path, and whether it has an id, of each route of a course. With no slug, those with no prefix."""
    for rule in app.url_map.iter_rules():
        if app.url_map.is_endpoint_expecting(rule.endpoint, "course") and ("course" in rule.arguments) == bool(slug):
            exercise = "lab" if re.search("marking|leaderboard|timings", rule.rule) else "add"
            values = IN_PATHS | {"course": slug, "slug": exercise}
            path = re.sub(r"<(?:[^>]*:)?(\w+)>", lambda match, known=values: known.get(match[1], str(row)), rule.rule)
            for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
                yield method, path, bool(re.search("<(id:|int)", rule.rule))
