"""Moodle's ways, after `mod/lti/` and `lib/grade/grade_item.php` in moodle/moodle."""

import secrets
from datetime import datetime
from urllib.parse import urlencode

from flask import request

from tests.support.lms_platform.platform import Platform
from tests.support.lms_platform.records import CLAIM, LINE_ITEMS, MEMBERS, MEMBERSHIP, READ_LINE_ITEMS, RESULTS, SCORE

_SERVICES = "/mod/lti/services.php"


class Moodle(Platform):
    NAME = "moodle"
    PATHS = {
        "auth": "/mod/lti/auth.php",
        "token": "/mod/lti/token.php",
        "jwks": "/mod/lti/certs.php",
        "configuration": "/mod/lti/openid-configuration.php",
        "register": "/mod/lti/openid-registration.php",
        "picked": "/mod/lti/contentitem_return.php",
        "members": f"{_SERVICES}/CourseSection/<int:course>/bindings/memberships",
        "line_items": f"{_SERVICES}/<int:course>/lineitems",
        "line_item": f"{_SERVICES}/<int:course>/lineitems/<int:item>/lineitem",
        "scores": f"{_SERVICES}/<int:course>/lineitems/<int:item>/lineitem/scores",
        "results": f"{_SERVICES}/<int:course>/lineitems/<int:item>/lineitem/results",
    }
    MESSAGES = [{"type": "LtiResourceLinkRequest"}, {"type": "LtiDeepLinkingRequest", "placements": ["ContentArea"]}]
    LAUNCH_SECONDS = 60
    GUARDS_CONFIGURATION = False

    accepts_several = True

    @property
    def issuer(self):
        return self.url

    def new_id(self):
        """Small numbers, which another site gives out too."""
        return str(next(self.numbers))

    def new_client_id(self, number):
        return secrets.token_hex(8)[:15]

    def context_id(self, number):
        return str(number)

    def deployment_id(self, tool, course):
        return str(tool.number)

    def service_query(self, tool):
        return {"type_id": tool.number} if tool else {}

    def refuse(self, status, message):
        self.stop(status, {"status": status, "reason": message, "request": {"method": request.method}})

    # Registration

    def own_configuration(self):
        return {}

    def shows(self, message):
        return True

    def registered(self, tool, details):
        """The tool waits for an administrator to set `is_active`. Any scope for grades brings the lesser ones."""
        tool.is_active = False
        tool.shares_name = bool({"name", "given_name", "family_name"} & set(details["claims"]))
        tool.shares_email = "email" in details["claims"]
        if tool.scopes - {MEMBERS}:
            tool.scopes = tool.scopes | {SCORE, RESULTS, READ_LINE_ITEMS}
        return {"deployment_id": str(tool.number)}

    # Launches

    def launch_roles(self, role):
        """In an activity, a teacher who cannot edit is an Instructor like any other."""
        return [f"{MEMBERSHIP}#{'Learner' if role in ('Learner', 'Mentor') else 'Instructor'}"]

    def variables(self, user):
        return {"$User.username": user.login, "$Person.sourcedId": user.sourced_id or ""}

    def deep_linking_settings(self, return_url):
        return {
            "deep_link_return_url": return_url,
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["frame", "iframe", "window"],
            "accept_multiple": self.accepts_several,
            "accept_copy_advice": False,
            "accept_unsigned": False,
            "auto_create": False,
        }

    def add_own_parts(self, launch):
        launch.login["lti_deployment_id"] = launch.claims[CLAIM + "deployment_id"]
        launch.claims[CLAIM + "lis"] = {
            "person_sourcedid": launch.user.sourced_id or "",
            "course_section_sourcedid": "",
        }
        launch.claims[CLAIM + "ext"] = {"lms": "moodle-2"} | (
            {"user_username": launch.user.login} if launch.tool.shares_name else {}
        )

    # Services

    def token_audiences(self):
        return {self.token_url, self.issuer}

    def granted(self, tool, scopes):
        return scopes & (tool.scopes | ({READ_LINE_ITEMS} if LINE_ITEMS in tool.scopes else set()))

    def check_call(self, tool, course):
        if request.args.get("type_id") != str(tool.number):
            self.refuse(401, "Unauthorized")

    def page(self, rows):
        """All the rows, unless a limit is asked for."""
        start, size = request.args.get("from", 0, int), request.args.get("limit", 0, int) or len(rows)
        link = f'<{request.base_url}?{urlencode({**request.args, "from": start + size})}>; rel="next"'
        return rows[start : start + size], link if start + size < len(rows) else None

    def member(self, tool, member):
        """Roles have short names here. A teacher who cannot edit is a Learner. Suspended members are left out."""
        role = "Instructor" if member.role == "Instructor" else "Learner"
        if not member.is_active or request.args.get("role", role) != role:
            return None
        row = {"status": "Active", "user_id": member.user.id, "roles": [role]}
        row |= {"lis_person_sourcedid": member.user.sourced_id or ""}
        row |= {"ext_user_username": member.user.login} if tool.shares_name else {}
        return row | self.personal_data(tool, member.user)

    def store_score(self, item, score):
        member = item.course.members.get(score.get("userId"))
        is_whole = all(name in score for name in ("timestamp", "gradingProgress", "activityProgress"))
        if member is None or not is_whole or ("scoreGiven" in score and "scoreMaximum" not in score):
            self.refuse(400, "Incorrect score received")
        try:
            timestamp = datetime.fromisoformat(score["timestamp"]).replace(microsecond=0)
        except ValueError:
            self.refuse(400, "Incorrect score received")
        cell = item.cell(member.user)
        if cell.modified and cell.modified >= timestamp:
            self.refuse(409, f"Refusing score with an earlier timestamp for item {item.id} and user {member.user.id}")
        if cell.is_locked:
            self.refuse(500, "Internal Server Error")

        cell.scores.append(score)
        grade = score.get("scoreGiven") if score["gradingProgress"] == "FullyGraded" else None
        grade = grade and round(min(1, grade / score["scoreMaximum"]) * item.maximum, 5)
        comments = [score["comment"]] if score.get("comment") else []
        # A teacher's grade in an activity's column is an override, which the tool's does not replace.
        if not (cell.is_by_teacher and item.link) and (grade, comments) != (cell.grade, cell.comments):
            cell.grade, cell.comments = grade, comments
            # An activity's grade is dated when it arrives. Only a column with no activity keeps the tool's time.
            cell.modified = self.now().replace(microsecond=0) if item.link else timestamp
        return ""

    def result(self, item, cell):
        if cell.grade is None:
            return {}
        return {"resultScore": cell.grade, "resultMaximum": item.maximum, "timestamp": cell.modified.isoformat()}

    def edit_grade(self, item, user, grade):
        """As a teacher does."""
        with self.lock:
            cell = item.cell(user)
            cell.grade, cell.is_by_teacher, cell.modified = grade, True, self.now().replace(microsecond=0)
