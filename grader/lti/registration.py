"""Dynamic registration. An LMS names the address to fetch, so nothing is fetched without an invitation."""

import secrets
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field
from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from grader.accounts.tokens import digest
from grader.errors import Conflict, Forbidden, Refused
from grader.lti import client, http, platforms
from grader.lti.addresses import ToolAddresses
from grader.lti.messages import USERNAME_PARAMETER, Id, Message
from grader.lti.models import Invitation, Platform
from grader.lti.platforms import Registration
from grader.storage.database import Database

INVITATION_LIFE = timedelta(days=7)
SCOPES = (client.SCORE_SCOPE, client.READ_RESULT_SCOPE, client.READ_LINE_ITEM_SCOPE, client.MEMBERS_SCOPE)
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLACEMENTS = ("assignment_selection", "link_selection")
"""Canvas's. Moodle has none to choose."""
_CANVAS_ISSUERS = {f"https://canvas{stage}.instructure.com" for stage in ("", ".beta", ".test")}
USED = "This invitation has been used. Warpgrade's administrator can see the registration, or make another."


class _Configuration(Message):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str = ""
    scopes_supported: tuple[str, ...] = SCOPES


class _Deployed(Message):
    deployment_id: Id | None = None


class _Client(Message):
    client_id: Id
    tool: _Deployed = Field(default=_Deployed(), alias=_TOOL)


def invite(session: Session, name: str, now: datetime) -> str:
    """The secret with which one LMS may register, under this name."""
    secret, name = secrets.token_urlsafe(32), platforms.checked_text("name", name, platforms.MAX_NAME)
    session.execute(delete(Invitation).where(Invitation.expires_at < now))
    session.add(Invitation(digest=digest(secret), name=name, expires_at=now + INVITATION_LIFE))
    return secret


def withdraw_invitations(session: Session) -> None:
    session.execute(delete(Invitation))


def invitation(session: Session, secret: str, now: datetime) -> Invitation:
    found = session.get(Invitation, digest(secret))
    if found is None or found.expires_at <= now:
        raise Forbidden(
            "An LMS registers only with an invitation, and this address holds none, or one that has expired. "
            "Warpgrade's administrator makes one under Administration, LMS."
        )
    return found


def check_configuration_url(url: str, tool: ToolAddresses) -> str:
    if not url:
        raise Refused("Paste this address into your LMS's form for dynamic registration. The LMS then opens it.")
    return http.require_address(url, allow_local=http.is_local(tool.portal))


def register(
    database: Database, tool: ToolAddresses, secret: str, configuration_url: str, token: str, now: datetime
) -> Platform:
    """The invitation is used up first, so that it registers once, and is given back if that fails."""
    with database.writing() as session:
        name = invitation(session, secret, now).name
        unused = update(Invitation).filter_by(digest=digest(secret), is_used=False)
        if not session.scalar(unused.values(is_used=True).returning(Invitation.digest)):
            raise Conflict(USED)
    try:
        registration, deployment_id = _ask(name, tool, check_configuration_url(configuration_url, tool), token)
        with database.writing() as session:
            return platforms.add(session, registration, [deployment_id] if deployment_id else [])
    except Refused:
        with database.writing() as session:
            session.execute(update(Invitation).filter_by(digest=digest(secret)).values(is_used=False))
        raise


def _ask(name: str, tool: ToolAddresses, url: str, token: str) -> tuple[Registration, str | None]:
    if not (token.isascii() and token.isprintable()):
        raise Refused("The LMS's registration token is damaged.")
    bearer = {"Authorization": f"Bearer {token}"} if token else {}
    found = http.call("GET", url, headers=bearer).parsed(_Configuration, "its configuration")
    for endpoint in (found.authorization_endpoint, found.token_endpoint, found.jwks_uri, found.registration_endpoint):
        http.require_address(endpoint, allow_local=http.is_local(url))
    # Every Canvas has one of a few issuers, whatever its own address.
    if found.issuer not in _CANVAS_ISSUERS and not url.startswith(found.issuer.rstrip("/") + "/"):
        raise Refused(f"The configuration at {http.host(url)} is of another site, {found.issuer[:200]!r}.")
    request = _description(tool, [scope for scope in SCOPES if scope in found.scopes_supported])
    made = http.call("POST", found.registration_endpoint, headers=bearer, body=request)
    registered = made.parsed(_Client, "a registration")
    registration = Registration(
        name=name,
        issuer=found.issuer,
        client_id=registered.client_id,
        auth_url=found.authorization_endpoint,
        token_url=found.token_endpoint,
        jwks_url=found.jwks_uri,
        token_audience=found.authorization_server,
    )
    return registration, registered.tool.deployment_id


def _description(tool: ToolAddresses, scopes: list[str]) -> dict[str, Any]:
    picker = {"type": "LtiDeepLinkingRequest", "target_link_uri": tool.launch, "label": "Warpgrade"}
    return {
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": "Warpgrade",
        "initiate_login_uri": tool.login,
        "redirect_uris": [tool.launch],
        "jwks_uri": tool.jwks,
        "scope": " ".join(scopes),
        _TOOL: {
            "domain": http.host(tool.portal),
            "description": "CUDA exercises, graded as they are handed in.",
            "target_link_uri": tool.launch,
            "custom_parameters": {USERNAME_PARAMETER: "$User.username"},
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [picker | {"placements": _PLACEMENTS}],
            # By default Canvas would send no names.
            "https://canvas.instructure.com/lti/privacy_level": "public",
        },
    }
