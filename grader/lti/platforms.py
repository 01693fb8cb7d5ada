"""The platforms that may launch, and their deployments. Only an administrator changes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields

from sqlalchemy import delete, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from grader.errors import Conflict, Forbidden, NotFound, Refused
from grader.lti import http
from grader.lti.models import MAX_ID, Context, Deployment, Platform
from grader.storage.scoping import ALL_COURSES

MAX_NAME = 100
MAX_WAITING = 100
"""Deployments of one platform that wait to be accepted."""


@dataclass(frozen=True)
class Registration:
    """What the LMS shows once the tool is added to it."""

    name: str
    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    jwks_url: str
    token_audience: str = ""

    @classmethod
    def of(cls, platform: Platform) -> "Registration":
        return cls(**{each.name: getattr(platform, each.name) for each in fields(cls)})


def every(session: Session) -> Sequence[Platform]:
    return session.scalars(select(Platform).order_by(Platform.id)).all()


def with_id(session: Session, platform_id: int) -> Platform:
    if platform := session.get(Platform, platform_id):
        return platform
    raise NotFound("There is no such LMS. It may have been removed.")


def lock(session: Session, platform_id: int) -> Platform:
    session.refresh(platform := with_id(session, platform_id), with_for_update={"key_share": True})
    return platform


def for_login(session: Session, issuer: str, client_id: str) -> Platform:
    """The client id may be left out where the issuer has one registration."""
    found = [each for each in every(session) if each.issuer == issuer and client_id in ("", each.client_id)]
    if len(found) != 1:
        problem = "is registered more than once, and sent no client id" if found else "is not registered"
        raise Forbidden(f"This LMS {problem}. Tell the course staff, who can ask Warpgrade's administrator.")
    return found[0]


def add(session: Session, registration: Registration, deployment_ids: Iterable[str] = ()) -> Platform:
    platform = Platform(**_checked(registration))
    session.add(platform)
    try:
        session.flush()
    except IntegrityError:
        raise Conflict("An LMS with this issuer and client id is registered already.") from None
    for deployment_id in deployment_ids:
        accept(session, platform.id, deployment_id)
    return platform


def change(session: Session, platform_id: int, registration: Registration) -> None:
    """Its ties and its users' links stay, so it must still be the same LMS."""
    platform = with_id(session, platform_id)
    for name, value in _checked(registration).items():
        setattr(platform, name, value)
    platform.key_set, platform.keys_fetched_at, platform.keys_asked_at = "", None, None
    try:
        session.flush()
    except IntegrityError:
        raise Conflict("Another registration has this issuer and client id.") from None


def remove(session: Session, platform_id: int) -> None:
    """Its courses are untied. Accounts and their work stay."""
    platform = with_id(session, platform_id)
    session.execute(delete(Context).filter_by(platform_id=platform.id).execution_options(**ALL_COURSES))
    session.delete(platform)


def tie_counts(session: Session) -> dict[int, int]:
    query = select(Context.platform_id, func.count()).group_by(Context.platform_id)
    return dict(session.execute(query.execution_options(**ALL_COURSES)).all())


def deployments(session: Session) -> dict[int, list[Deployment]]:
    """By platform."""
    found = defaultdict(list)
    for each in session.scalars(select(Deployment).order_by(Deployment.deployment_id)):
        found[each.platform_id].append(each)
    return found


def accept(session: Session, platform_id: int, deployment_id: str) -> None:
    deployment_id = checked_text("deployment id", deployment_id, MAX_ID)
    session.merge(Deployment(platform_id=lock(session, platform_id).id, deployment_id=deployment_id, is_accepted=True))
    session.flush()


def forget(session: Session, platform_id: int, deployment_id: str) -> None:
    deployment = session.get(Deployment, (platform_id, checked_text("deployment id", deployment_id, MAX_ID)))
    if deployment is None:
        raise NotFound("This LMS has no such deployment.")
    session.delete(deployment)


def is_accepted(session: Session, platform_id: int, deployment_id: str) -> bool:
    """For a signed launch. An unknown deployment is noted for the administrator: Canvas makes one in each course."""
    if deployment := session.get(Deployment, (platform_id, deployment_id)):
        return deployment.is_accepted
    lock(session, platform_id)
    known = set(session.scalars(select(Deployment.deployment_id).filter_by(platform_id=platform_id)))
    unaccepted = select(func.count()).where(Deployment.platform_id == platform_id, ~Deployment.is_accepted)
    if deployment_id not in known and session.scalars(unaccepted).one() < MAX_WAITING:
        session.add(Deployment(platform_id=platform_id, deployment_id=deployment_id, is_accepted=False))
    return False


def checked_text(label: str, text: str, longest: int) -> str:
    text = text.strip()
    if not (0 < len(text) <= longest and text.isprintable()):
        raise Refused(f"The {label} needs from 1 to {longest} characters, on one line.")
    return text


def _checked(registration: Registration) -> dict[str, str]:
    values = {name: value.strip() for name, value in asdict(registration).items()}
    for name, longest in (("name", MAX_NAME), ("issuer", 500), ("client_id", MAX_ID)):
        checked_text(name.replace("_", " "), values[name], longest)
    if values["token_audience"]:
        checked_text("token audience", values["token_audience"], http.MAX_ADDRESS)
    for name in ("auth_url", "token_url", "jwks_url"):
        http.require_address(values[name], allow_local=True)
    return values
