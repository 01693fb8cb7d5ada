"""Signing in through the university's OpenID Connect provider: the code flow, with PKCE."""

import logging
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import FlaskOAuth2App, OAuth
from flask import Blueprint, Flask, current_app, request, url_for
from flask import session as cookie
from flask.typing import ResponseReturnValue
from requests import RequestException

from grader.accounts import identities
from grader.errors import Forbidden
from grader.portal import browser
from grader.portal.context import database, installation
from grader.portal.views.accounts import sign_in_page
from grader.settings import DISCOVERY_PATH, CourseSettings

log = logging.getLogger(__name__)
pages = Blueprint("oidc", __name__, url_prefix="/login/oidc")

_TIMEOUT_SECONDS = 10


def install(app: Flask, settings: CourseSettings) -> None:
    """The provider is first asked when someone signs in, so the portal starts while it is down."""
    if settings.oidc_issuer and settings.oidc_client_secret:
        app.extensions["provider"] = OAuth(app).register(
            "provider",
            server_metadata_url=settings.oidc_issuer.rstrip("/") + DISCOVERY_PATH,
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret.get_secret_value(),
            client_kwargs={
                "scope": "openid profile email",
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
            },
        )
        app.register_blueprint(pages)


@pages.get("")
def start() -> ResponseReturnValue:
    """A link and not a form: the content security policy lets no form lead to another site."""
    cookie["after_provider"] = browser.local(request.args.get("next", "")[:500])
    return _provider().authorize_redirect(installation().url + url_for("oidc.finish"))


@pages.get("/callback")
def finish() -> ResponseReturnValue:
    claims = _claims(identities.needed_claims(installation().settings))
    with database().writing() as session:
        proven = identities.sign_in(session, installation().settings, claims)
    return browser.open_session(proven, cookie.get("after_provider", ""))


def _claims(needed: set[str]) -> dict[str, Any]:
    token = _provider().authorize_access_token()
    if "userinfo" not in token:
        raise AuthlibBaseError("no_id_token")
    claims = dict(token["userinfo"])
    # Some providers keep all but the subject out of the ID token.
    if needed - claims.keys() and "userinfo_endpoint" in _provider().load_server_metadata():
        return dict(_provider().userinfo(token=token)) | claims
    return claims


def _provider() -> FlaskOAuth2App:
    provider: FlaskOAuth2App = current_app.extensions["provider"]
    return provider


@pages.errorhandler(Forbidden)
def _forbidden(error: Forbidden) -> ResponseReturnValue:
    return sign_in_page(str(error)), error.status


@pages.errorhandler(AuthlibBaseError)
def _not_finished(error: AuthlibBaseError) -> ResponseReturnValue:
    # Anyone can write the error into a link, so it goes to the log and not to the page.
    log.warning("A sign-in through the provider failed: %.200r", error)
    return sign_in_page("The sign-in with your university was cancelled or did not finish. Try again."), 400


@pages.errorhandler(RequestException)
def _unreachable(error: RequestException) -> ResponseReturnValue:
    log.error("The OpenID Connect provider is unreachable: %s", error)
    return sign_in_page("Your university's sign-in is not answering. Try again, or use your course password."), 502
