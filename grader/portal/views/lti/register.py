"""Dynamic registration, which the LMS opens in a frame for its own administrator."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from grader import clock
from grader.errors import Conflict
from grader.lti import http, registration
from grader.portal.context import database
from grader.portal.views.lti.common import LmsPages, tool

pages = LmsPages("lti_register", __name__)


@pages.route("/register", methods=["GET", "POST"])
def register() -> ResponseReturnValue:
    """It shows which site will be asked, and asks it only once that is confirmed."""
    secret, url = request.values.get("invitation", ""), request.values.get("openid_configuration", "")
    token = request.values.get("registration_token", "")
    with database().reading() as session:
        invitation = registration.invitation(session, secret, clock.now())
    if request.method == "POST":
        platform = registration.register(database(), tool(), secret, url, token, clock.now())
        return render_template("lti/registered.html", name=platform.name)
    if invitation.is_used:
        raise Conflict(registration.USED)
    host = http.host(registration.check_configuration_url(url, tool()))
    fields = {"invitation": secret, "openid_configuration": url, "registration_token": token}
    return render_template("lti/register.html", name=invitation.name, host=host, fields=fields)
