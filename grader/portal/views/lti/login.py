"""The addresses that an LMS is given: our keys, the login that begins a launch, and the launch."""

import logging
from urllib.parse import urlencode

from flask import current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader import clock
from grader.errors import Forbidden, Refused
from grader.lti import keys, launches, platforms
from grader.portal import frames
from grader.portal.context import database
from grader.portal.views.lti import binding
from grader.portal.views.lti.common import LmsPages, tool

log = logging.getLogger(__name__)
pages = LmsPages("lti", __name__)

_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")
_MAX_HINTS = 3500
"""They travel in an address."""


@pages.get("/jwks")
def jwks() -> ResponseReturnValue:
    return keys.key_set(database(), clock.now())


@pages.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    fields = {name: request.values[name] for name in _LOGIN_FIELDS if name in request.values}
    if not (fields.get("iss") and fields.get("login_hint")):
        raise Refused("This address begins a launch from an LMS. Open Warpgrade from your course there.")
    if sum(map(len, fields.values())) > _MAX_HINTS:
        raise Refused(f"The LMS's login hints are over the limit of {_MAX_HINTS} characters.")
    with database().reading() as session:
        platform = platforms.for_login(session, fields["iss"], fields.get("client_id", ""))
    if frames.is_framed() and not binding.keeps_cookies():
        return _try_cookies(fields)
    begun, secret = launches.begin(platform, clock.now())
    state = launches.state_of(begun, current_app.config["SECRET_KEY"])
    response = redirect(launches.authorization_url(platform, begun, state, tool().launch, fields))
    binding.bind(response, begun.nonce, secret)
    return response


def _try_cookies(fields: dict[str, str]) -> ResponseReturnValue:
    """Before the LMS is asked for the launch, since Moodle gives each one once."""
    again = url_for("lti.login") + "?" + urlencode(fields)
    if "probed" in request.args:
        return render_template("lti/window.html", address=again)
    response = redirect(f"{again}&probed=1")
    binding.probe(response)
    return response


@pages.route("/launch", methods=["GET", "POST"])
def launch() -> ResponseReturnValue:
    """It leads on by a GET, which brings the session's cookie as the LMS's POST does not."""
    if request.method != "POST":
        raise Refused("This address takes launches from an LMS. Open Warpgrade from your course there.")
    begun = launches.login_of(request.form.get("state", ""), current_app.config["SECRET_KEY"], clock.now())
    binding.require(begun.nonce)
    if "error" in request.form:
        log.warning(
            "An LMS refused a login: %.100r, %.200r", request.form["error"], request.form.get("error_description")
        )
        raise Forbidden(f"The LMS did not sign you in. Your session there may have ended. {launches.AGAIN}")
    ticket = launches.accept(database(), begun, request.form.get("id_token", ""), request.origin or "", clock.now())
    return redirect(url_for("lti_arrival.arrive", ticket=ticket), 303)
