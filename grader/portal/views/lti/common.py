"""What the pages that an LMS opens have in common: they may be framed, and they trust no session."""

import logging
from collections.abc import Iterable

from flask import Blueprint, g, render_template
from flask.typing import ResponseReturnValue

from grader.errors import Refused
from grader.lti.addresses import ToolAddresses
from grader.portal.context import csrf, installation

log = logging.getLogger(__name__)
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'"


class LmsPages(Blueprint):
    """Their forms carry a secret of their own, a ticket or an invitation, in place of the session's token."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name, url_prefix="/lti")
        csrf.exempt(self)
        self.before_request(set_policy)
        self.register_error_handler(Refused, _refused)


def set_policy(ancestors: Iterable[str] = ("*",), *, posts_away: bool = False) -> None:
    """Until a launch is verified we do not know which site frames it, and its pages have nothing to protect."""
    forms = "" if posts_away else "; form-action 'self'"
    g.policy = f"{_POLICY}{forms}; frame-ancestors {' '.join(ancestors)}"


def tool() -> ToolAddresses:
    return ToolAddresses(installation().url)


def _refused(error: Refused) -> ResponseReturnValue:
    log.warning("A request from an LMS was refused: %.300r", str(error))
    return render_template("lti/refused.html", message=str(error)), error.status
