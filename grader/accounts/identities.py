"""Finding the account for an OpenID Connect sign-in. It never creates one."""

from collections.abc import Mapping

from sqlalchemy import update
from sqlalchemy.orm import Session

from grader.accounts import directory
from grader.accounts.models import Identity, StoredAccount
from grader.accounts.passwords import SignIn, sign_in_of
from grader.errors import Forbidden
from grader.settings import CourseSettings

_USERNAME = "preferred_username"


def needed_claims(settings: CourseSettings) -> set[str]:
    return {"email", "email_verified"} if settings.oidc_claim == "email" else {settings.oidc_claim or _USERNAME}


def sign_in(session: Session, settings: CourseSettings, claims: Mapping[str, object]) -> SignIn:
    """`claims` are verified already."""
    login = _login(settings, claims)
    account = directory.named(session, login)
    # A demo account has a name such as `instructor`, which at the provider is somebody else's.
    if account is None or account.demo:
        raise Forbidden(f"Your university knows you as {login[:128]}, who is not in this course. Ask the course staff.")
    directory.lock(session, account.login)
    _link(session, account, str(claims["iss"]), settings.oidc_client_id or "", str(claims["sub"]))
    return sign_in_of(session, account, only_courses=None)


def _link(session: Session, account: StoredAccount, issuer: str, client_id: str, subject: str) -> None:
    """Entra ID gives a person another subject in each client, so subjects are compared only within one."""
    known = session.get(Identity, account.id)
    if known and known.issuer == issuer and known.client_id in (client_id, None):
        if known.subject != subject:
            raise Forbidden(
                f"Another university account has signed in as {account.login} before. Ask the course staff."
            )
        if known.client_id is None:
            # One subject that still fits shows which client made the links that record no client.
            session.execute(update(Identity).filter_by(issuer=issuer, client_id=None).values(client_id=client_id))
    session.merge(Identity(account_id=account.id, issuer=issuer, client_id=client_id, subject=subject))


def _login(settings: CourseSettings, claims: Mapping[str, object]) -> str:
    # Google has no usernames.
    claim = settings.oidc_claim or ("email" if "email" in claims and _USERNAME not in claims else _USERNAME)
    value = claims.get(claim)
    # Lower-casing would turn the Kelvin sign into someone else's `k`.
    if not isinstance(value, str) or not value.isascii():
        raise Forbidden(f"Your university gave no usable `{claim}` for you. Tell the course staff.")
    if claim == "email" and not (settings.oidc_trust_email or _is_email_verified(claims)):
        raise Forbidden(
            "Your university has not verified your email address, so it cannot sign you in here. Tell the course staff."
        )
    if claim == _USERNAME and _is_entra_guest(claims):
        raise Forbidden("A guest account cannot sign in here. Use your university's own account, or a course password.")
    suffix = f"@{settings.oidc_domain.lstrip('@').lower()}" if settings.oidc_domain else ""
    return value.lower().removesuffix(suffix)


def _is_email_verified(claims: Mapping[str, object]) -> bool:
    """Entra ID never sends `email_verified`. Its optional `xms_edov` says that the domain's owner is verified."""
    return claims.get("email_verified", claims.get("xms_edov")) in (True, "true")


def _is_entra_guest(claims: Mapping[str, object]) -> bool:
    """A guest's username is chosen outside the university. Their `idp` names a provider other than the tenant."""
    return "tid" in claims and "idp" in claims and str(claims["tid"]) not in str(claims["idp"])
