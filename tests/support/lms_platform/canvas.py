"""Canvas's ways, after `app/controllers/lti/ims/` and `doc/api/` in instructure/canvas-lms."""

import hashlib
import uuid
from datetime import datetime, timedelta
from urllib.parse import urlencode

from flask import request

from tests.support.lms_platform.platform import Platform
from tests.support.lms_platform.records import CLAIM, MEMBERSHIP

SUBMISSION = "https://canvas.instructure.com/lti/submission"
_ERRORS = {400: "bad_request", 401: "unauthorized", 404: "not_found", 422: "unprocessable_entity"}


class Canvas(Platform):
    NAME = "canvas"
    PATHS = {
        "auth": "/api/lti/authorize_redirect",
        "token": "/login/oauth2/token",
        "jwks": "/api/lti/security/jwks",
        "configuration": "/api/lti/security/openid-configuration",
        "register": "/api/lti/registrations",
        "picked": "/deep_linking_response",
        "members": "/api/lti/courses/<int:course>/names_and_roles",
        "line_items": "/api/lti/courses/<int:course>/line_items",
        "line_item": "/api/lti/courses/<int:course>/line_items/<int:item>",
        "scores": "/api/lti/courses/<int:course>/line_items/<int:item>/scores",
        "results": "/api/lti/courses/<int:course>/line_items/<int:item>/results",
    }
    MESSAGES = [
        {"type": "LtiResourceLinkRequest", "placements": ["course_navigation", "link_selection"]},
        {"type": "LtiDeepLinkingRequest", "placements": ["assignment_selection", "link_selection"]},
    ]
    LAUNCH_SECONDS = 3600
    GUARDS_CONFIGURATION = True

    issuer = "https://canvas.instructure.com"
    """Of every instance, whatever its address."""
    has_storage = True
    """Whether launches offer Platform Storage."""
    accepts_several = False
    """An assignment is one link. A module's menu takes several."""

    def new_id(self):
        return str(uuid.uuid4())

    def new_client_id(self, number):
        return str(10_000_000_000_000 + self._server.port * 1000 + number)

    def context_id(self, number):
        return hashlib.sha1(f"{self.url} {number}".encode()).hexdigest()

    def deployment_id(self, tool, course):
        """Each course installs the tool for itself."""
        return f"{tool.number + course.number}:{course.id}"

    def service_query(self, tool):
        return {}

    def refuse(self, status, message):
        self.stop(status, {"errors": {"type": _ERRORS[status], "message": message}})

    # Registration

    def own_configuration(self):
        return {"authorization_server": self.url.partition("//")[2]}

    def shows(self, message):
        return any(each.endswith("assignment_selection") for each in message.get("placements", ()))

    def registered(self, tool, details):
        """The answer names no deployment, as there is none until a course installs the tool."""
        level = details.get("https://canvas.instructure.com/lti/privacy_level", "anonymous")
        tool.shares_name, tool.shares_email = level in ("public", "name_only"), level in ("public", "email_only")
        return {}

    # Launches

    def roles(self, role):
        if role == "TeachingAssistant":
            return [f"{MEMBERSHIP}#Instructor", f"{MEMBERSHIP}/Instructor#TeachingAssistant"]
        return [f"{MEMBERSHIP}#{role}"]

    def launch_roles(self, role):
        """Roles in the institution come too, and say nothing of this course: a student may teach another."""
        elsewhere = ("institution/person#Instructor", "institution/person#Student", "system/person#User")
        return [f"http://purl.imsglobal.org/vocab/lis/v2/{each}" for each in elsewhere] + self.roles(role)

    def variables(self, user):
        return {"$User.username": user.login, "$Canvas.user.loginId": user.login, "$Person.sourcedId": user.sourced_id}

    def deep_linking_settings(self, return_url):
        return {
            "deep_link_return_url": return_url,
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["iframe", "window"],
            "accept_multiple": self.accepts_several,
            "auto_create": False,
        }

    def add_own_parts(self, launch):
        launch.login |= {"deployment_id": launch.claims[CLAIM + "deployment_id"], "canvas_environment": "production"}
        launch.login |= {"lti_storage_target": "post_message_forwarding"} if self.has_storage else {}
        launch.claims["azp"] = launch.tool.client_id
        if launch.tool.shares_name:
            launch.claims[CLAIM + "lis"] = {
                "person_sourcedid": launch.user.sourced_id,
                "course_offering_sourcedid": None,
            }

    # Services

    def token_audiences(self):
        return {self.token_url, self.own_configuration()["authorization_server"]}

    def granted(self, tool, scopes):
        """One scope too many, and there is no token."""
        return scopes if scopes <= tool.scopes else set()

    def check_call(self, tool, course):
        if not request.headers.get("User-Agent"):
            self.stop(403, "You have not provided a valid user agent.")
        if course.is_concluded:
            self.refuse(422, "This course has concluded. AGS requests will no longer be accepted for this course.")

    def page(self, rows):
        """At most 50 rows. The mark of a page is opaque, and its case matters."""
        size = min(50, request.args.get("limit", request.args.get("per_page", 50, int), int))
        mark = request.args.get("page", "bookmark:Wz0")
        if not mark.startswith("bookmark:Wz"):
            self.refuse(400, "Invalid page")
        start = int(mark.removeprefix("bookmark:Wz"))
        starts = {"current": start} | ({"next": start + size} if start + size < len(rows) else {}) | {"first": 0}
        queries = {name: {**request.args, "page": f"bookmark:Wz{at}", "per_page": size} for name, at in starts.items()}
        links = [f'<{request.base_url}?{urlencode(query)}>; rel="{name}"' for name, query in queries.items()]
        return rows[start : start + size], ",".join(links)

    def member(self, tool, member):
        """Inactive members are left out."""
        if not member.is_active:
            return None
        row = {"status": "Active", "user_id": member.user.id, "roles": self.roles(member.role)}
        row |= {"lis_person_sourcedid": member.user.sourced_id} if tool.shares_name and member.user.sourced_id else {}
        return row | self.personal_data(tool, member.user)

    def store_score(self, item, score):
        member = item.course.members.get(score.get("userId"))
        if member is None or member.role != "Learner":
            self.refuse(422, "User not found in course or is not a student")
        if missing := [name for name in ("activityProgress", "gradingProgress", "timestamp") if not score.get(name)]:
            self.refuse(400, f"{missing[0]} is missing")
        if not item.is_published:
            self.refuse(422, "This assignment is still unpublished")
        cell, options, timestamp = item.cell(member.user), score.get(SUBMISSION, {}), self._time(score["timestamp"])
        if cell.modified and cell.modified > timestamp:
            last = cell.modified.isoformat(timespec="milliseconds")
            self.refuse(400, f"Provided timestamp of {score['timestamp']} before last updated timestamp of {last}")
        clears = score["gradingProgress"] not in ("FullyGraded", "PendingManual") or score.get("scoreGiven") is None
        if not clears and not (score.get("scoreMaximum", 0) > 0 and score["scoreGiven"] >= 0):
            self.refuse(422, "ScoreMaximum must be given and above 0, and ScoreGiven at least 0")
        submitted = score.get("submission", {}).get("submittedAt") or options.get("submitted_at")
        if submitted and self._time(submitted) > self.now() + timedelta(minutes=1):
            self.refuse(400, f"Provided submitted_at timestamp of {submitted} in the future")
        is_new = options.get("new_submission", True) and options.get("submission_type") != "none"
        if is_new and item.allowed_attempts is not None and cell.attempts >= item.allowed_attempts:
            self.refuse(422, "The maximum number of allowed attempts has been reached for this submission")

        if is_new and score["activityProgress"] != "Initialized":
            cell.attempts, cell.submitted_at = cell.attempts + 1, self._time(submitted) if submitted else self.now()
        # `preserve_score` keeps the old grade even where a new one is given.
        keeps = options.get("preserve_score") or (
            not clears and options.get("prioritize_non_tool_grade") and cell.grade is not None
        )
        if not keeps:
            cell.grade = None if clears else score["scoreGiven"] * item.maximum / score["scoreMaximum"]
            cell.is_by_teacher = False
        cell.modified = timestamp
        cell.comments += [score["comment"]] if score.get("comment") else []
        cell.scores.append(score)
        return {"resultUrl": f"{self.line_item_url(item)}/results/1"}

    def _time(self, text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return self.refuse(400, f"Provided timestamp of {text} not a valid timestamp")

    def result(self, item, cell):
        """It has no time, and is out of the last score's maximum."""
        if cell.grade is None:
            return {}
        maximum = cell.scores[-1].get("scoreMaximum", item.maximum)
        return {"resultScore": cell.grade * maximum / item.maximum, "resultMaximum": maximum}

    def edit_grade(self, item, user, grade):
        """As a teacher does. The result's time stays, so the tool's next score replaces the grade."""
        with self.lock:
            item.cell(user).grade, item.cell(user).is_by_teacher = grade, True
