"""From what the university's provider says of a person to their account here. It never makes one."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from grader.accounts import people
from grader.accounts.models import Identity
from grader.accounts.passwords import SignIn, sign_in_of
from grader.errors import Forbidden
from grader.settings import CourseSettings


def sign_in(session: Session, settings: CourseSettings, claims: Mapping[str, object]) -> SignIn:
    """`claims` are verified already."""
    login = _login(settings, claims)
    user = people.user_named(session, login)
    # A demo account has a name such as `instructor`, which at the provider is somebody else's.
    if user is None or user.demo:
        raise Forbidden(f"Your university knows you as {login[:128]}, who is not in this course. Ask the course staff.")
    people.take_turn(session, user.account)
    issuer, subject = str(claims["iss"]), str(claims["sub"])
    known = session.get(Identity, user.id)
    if known and known.issuer == issuer and known.subject != subject:
        raise Forbidden(f"Another university account has signed in as {user.login} before. Ask the course staff.")
    session.merge(Identity(user_id=user.id, issuer=issuer, subject=subject))
    return sign_in_of(user)


def _login(settings: CourseSettings, claims: Mapping[str, object]) -> str:
    value = claims.get(settings.oidc_claim)
    # Lower-casing would turn the Kelvin sign into someone else's `k`.
    if not isinstance(value, str) or not value.isascii():
        raise Forbidden(f"Your university gave no usable `{settings.oidc_claim}` for you. Tell the course staff.")
    if settings.oidc_claim == "email" and claims.get("email_verified", True) not in (True, "true"):
        raise Forbidden("Your university has not verified your email address, so it cannot sign you in here.")
    suffix = f"@{settings.oidc_domain.lstrip('@').lower()}" if settings.oidc_domain else ""
    return value.lower().removesuffix(suffix)
