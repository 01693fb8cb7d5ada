"""A launch, from the login that starts it to the ticket by which its browser goes on.

The login stores nothing. Its `state` is signed, and its nonce is the hash of a secret that only the browser holds.
"""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from cryptography.fernet import Fernet
from itsdangerous import BadData, URLSafeSerializer
from pydantic import BaseModel, Field, StrictFloat, ValidationError
from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.accounts.tokens import digest
from grader.errors import Expired, Forbidden
from grader.lti import http, platforms, signatures, teachers
from grader.lti.messages import Launch, LmsUser
from grader.lti.models import Platform, StoredLaunch
from grader.storage.database import Database

LOGIN_LIFE = timedelta(minutes=10)
TICKET_LIFE = timedelta(hours=1)
LEEWAY_SECONDS = 60
MAX_TOKEN = 64 << 10
AGAIN = "Open it again from your LMS."


@dataclass(frozen=True)
class Login:
    platform_id: int
    nonce: str
    started: float


@dataclass(frozen=True)
class Verified:
    platform: Platform
    message: Launch
    user: LmsUser
    nonce: str
    sender: str
    """The origin of the page that posted the launch, if the browser named it."""


class _Envelope(BaseModel):
    iss: str
    aud: str | list[str]
    azp: str | None = None
    nonce: str
    exp: StrictFloat = Field(allow_inf_nan=False)
    iat: StrictFloat = Field(allow_inf_nan=False)
    nbf: StrictFloat = Field(default=0, allow_inf_nan=False)


def begin(platform: Platform, now: datetime) -> tuple[Login, str]:
    """The login, and the secret for its browser."""
    secret = secrets.token_urlsafe(32)
    return Login(platform.id, digest(secret), now.timestamp()), secret


def state_of(login: Login, signing_secret: str) -> str:
    return _signer(signing_secret).dumps([login.platform_id, login.nonce, int(login.started)])


def login_of(state: str, signing_secret: str, now: datetime) -> Login:
    try:
        login = Login(*_signer(signing_secret).loads(state))
    except BadData:
        raise Forbidden(f"The launch's state is missing, or is not ours. {AGAIN}") from None
    if now.timestamp() > login.started + LOGIN_LIFE.total_seconds():
        raise Expired(f"The launch took too long. {AGAIN}")
    return login


def _signer(signing_secret: str) -> URLSafeSerializer:
    return URLSafeSerializer(signing_secret, salt="lti-state")


def authorization_url(platform: Platform, login: Login, state: str, launch_url: str, hints: Mapping[str, str]) -> str:
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": login.nonce,
    } | {name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints}
    return f"{platform.auth_url}{'&' if '?' in platform.auth_url else '?'}{urlencode(query)}"


def accept(database: Database, login: Login, token: str, sender: str, now: datetime) -> str:
    """Check the token and use up its nonce. Returns the ticket."""
    if len(token) > MAX_TOKEN:
        raise Forbidden(f"The launch's token is over the limit of {MAX_TOKEN >> 10} KiB.")
    with database.reading() as session:
        platform = platforms.with_id(session, login.platform_id)
    payload = signatures.verified_payload(database, platform, token, now)
    try:
        _check(_Envelope.model_validate_json(payload), platform, login, now.timestamp())
        message = Launch.model_validate_json(payload)
    except ValidationError as error:
        raise Forbidden(f"The launch cannot be used: {http.first_problem(error)}. Tell the course staff.") from None
    for url in service_urls(message):
        http.require_address(url, allow_local=http.is_local(platform.token_url))
    user = teachers.user_of(database, platform, message)
    content = {"platform": platform.id, "claims": payload.decode(), "user": user.model_dump(), "sender": sender}
    with database.writing() as session:
        if platforms.is_accepted(session, platform.id, message.deployment_id):
            return _store(session, login, content, now)
    raise Forbidden(
        f"The deployment {message.deployment_id} of {platform.name} has not been accepted. "
        "Warpgrade's administrator can accept it under Administration, LMS."
    )


def service_urls(message: Launch) -> list[str]:
    named = (
        message.grades and message.grades.lineitems,
        message.grades and message.grades.lineitem,
        message.members and message.members.context_memberships_url,
        message.deep_linking and message.deep_linking.deep_link_return_url,
    )
    return [url for url in named if url]


def _check(token: _Envelope, platform: Platform, login: Login, now: float) -> None:
    audiences = {token.aud} if isinstance(token.aud, str) else set(token.aud)
    party = token.azp or (platform.client_id if len(audiences) == 1 else None)
    if token.iss != platform.issuer:
        raise Forbidden("The launch's issuer is not the LMS that began it.")
    if platform.client_id not in audiences or party != platform.client_id:
        raise Forbidden("The launch's audience is another tool.")
    if token.nonce != login.nonce:
        raise Forbidden(f"The launch's nonce belongs to another login. {AGAIN}")
    is_early = max(token.iat, token.nbf) > now + LEEWAY_SECONDS
    if is_early or token.exp < now - LEEWAY_SECONDS or token.iat < now - LOGIN_LIFE.total_seconds() - LEEWAY_SECONDS:
        raise Forbidden(
            f"The launch's time {'is in the future' if is_early else 'has passed'}. {AGAIN} "
            "If this goes on, the LMS's clock or ours is wrong."
        )


def _store(session: Session, login: Login, content: dict[str, Any], now: datetime) -> str:
    ticket = Fernet.generate_key().decode()
    session.execute(delete(StoredLaunch).where(StoredLaunch.expires_at < now))
    session.add(
        StoredLaunch(
            nonce=login.nonce,
            ticket_digest=digest(ticket),
            content=Fernet(ticket).encrypt(json.dumps(content).encode()),
            expires_at=now + TICKET_LIFE,
        )
    )
    try:
        session.flush()
    except IntegrityError:
        raise Forbidden(f"This launch has been used already. {AGAIN}") from None
    return ticket


def with_ticket(session: Session, ticket: str, now: datetime) -> Verified:
    is_valid = (StoredLaunch.ticket_digest == digest(ticket)) & (StoredLaunch.expires_at > now)
    stored = session.scalar(select(StoredLaunch).where(is_valid))
    if stored is None:
        raise Expired(f"This launch is over. {AGAIN}")
    content = json.loads(Fernet(ticket).decrypt(stored.content))
    platform = platforms.with_id(session, content["platform"])
    message, user = Launch.model_validate_json(content["claims"]), LmsUser.model_validate(content["user"])
    return Verified(platform, message, user, stored.nonce, content["sender"])


def finish(session: Session, launch: Verified) -> None:
    """Or Back would sign its user in again, after they had signed out."""
    session.execute(update(StoredLaunch).filter_by(nonce=launch.nonce).values(ticket_digest=None, content=b""))
