"""Our signing keys, which rotate by themselves.

Platforms keep a copy of our key set. So a key is published for a while before it signs, and after it has stopped.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Any

from joserfc import jwt
from joserfc.jwk import RSAKey
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.lti.models import ToolKey
from grader.storage.database import Database

ALGORITHM = "RS256"
LIFE = timedelta(days=180)
OVERLAP = timedelta(days=7)


def sign(database: Database, claims: Mapping[str, Any], now: datetime) -> str:
    """May write, so call it outside a writing transaction."""
    key = signing_key(published(database, now), now)
    return jwt.encode({"alg": ALGORITHM, "kid": key.kid}, dict(claims), _parsed(key.private_pem))


def key_set(database: Database, now: datetime) -> dict[str, Any]:
    return {
        "keys": [
            _parsed(key.private_pem).as_dict(private=False, kid=key.kid, alg=ALGORITHM, use="sig")
            for key in published(database, now)
        ]
    }


def published(database: Database, now: datetime) -> Sequence[ToolKey]:
    """Oldest first. It makes the first key, or the next one when that is due, and deletes those past their overlap."""
    with database.reading() as session:
        keys = _stored(session)
    if keys and now < keys[-1].signs_from + LIFE and not _retired(keys, now):
        return keys
    with database.writing() as session:
        keys = _stored(session)
        if not keys or now >= keys[-1].signs_from + LIFE:
            rotate(session, now)
        session.execute(delete(ToolKey).where(ToolKey.kid.in_(_retired(keys, now))))
        return _stored(session)


def signing_key(keys: Sequence[ToolKey], now: datetime) -> ToolKey:
    return next((key for key in reversed(keys) if key.signs_from <= now), keys[0])


def states(keys: Sequence[ToolKey], now: datetime) -> dict[str, str]:
    """In words, by key id."""
    signing, words = signing_key(keys, now), {}
    for key, successor in zip_longest(keys, keys[1:]):
        if key is signing:
            words[key.kid] = "signs"
        elif key.signs_from > now:
            words[key.kid] = f"signs from {key.signs_from:%Y-%m-%d}"
        else:
            words[key.kid] = f"is published until {successor.signs_from + OVERLAP:%Y-%m-%d}"
    return words


def rotate(session: Session, now: datetime) -> ToolKey:
    """The key that signs next. If one is waiting already, no other is made."""
    keys = _stored(session)
    if keys and keys[-1].signs_from > now:
        return keys[-1]
    return _add(session, now + OVERLAP if keys else now)


def replace_all(session: Session, now: datetime) -> ToolKey:
    """For keys that have leaked: there is no overlap."""
    session.execute(delete(ToolKey))
    return _add(session, now)


def _add(session: Session, signs_from: datetime) -> ToolKey:
    made = RSAKey.generate_key(2048)
    key = ToolKey(kid=made.thumbprint(), private_pem=made.as_pem(private=True).decode(), signs_from=signs_from)
    session.add(key)
    return key


def _stored(session: Session) -> Sequence[ToolKey]:
    return session.scalars(select(ToolKey).order_by(ToolKey.signs_from, ToolKey.kid)).all()


def _retired(keys: Sequence[ToolKey], now: datetime) -> list[str]:
    return [key.kid for key, successor in pairwise(keys) if successor.signs_from + OVERLAP <= now]


@lru_cache(maxsize=8)
def _parsed(private_pem: str) -> RSAKey:
    """Reading a private key checks its primes, which is slow."""
    return RSAKey.import_key(private_pem)
