"""Checking a platform's signature against its key set, which is stored and fetched again when its keys change."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey
from pydantic import BaseModel, Field
from sqlalchemy import update

from grader.errors import Forbidden
from grader.lti import http
from grader.lti.http import PlatformError
from grader.lti.keys import ALGORITHM
from grader.lti.models import Platform
from grader.storage.database import Database

FRESH_FOR = timedelta(hours=1)
USABLE_FOR = timedelta(days=1)
"""While the platform's key set cannot be fetched."""
PAUSE = timedelta(seconds=10)
"""After a fetch that did not help. Anyone can send a token that no key fits."""
MAX_KEYS = 100
_REGISTRY = jws.JWSRegistry(algorithms=[ALGORITHM], strict_check_header=False)
_REGISTRY.max_header_length = 16 << 10  # A platform may put its certificate there.


class _KeySet(BaseModel):
    keys: list[dict[str, Any]] = Field(max_length=MAX_KEYS)


def verified_payload(database: Database, platform: Platform, token: str, now: datetime) -> bytes:
    """Only the registered address is ever asked for keys, whatever the token's header names."""
    try:
        signed = jws.extract_compact(token.encode(), registry=_REGISTRY)
        algorithm = signed.headers()["alg"]
    except (JoseError, ValueError, TypeError, KeyError, RecursionError):
        raise Forbidden("The launch's token is not a signed JWT.") from None
    if algorithm != ALGORITHM:
        raise Forbidden(f"The launch is not signed with the algorithm {ALGORITHM}.")
    age = now - platform.keys_fetched_at if platform.keys_fetched_at else timedelta.max
    fits = age < USABLE_FOR and _fits(signed, platform.key_set)
    is_paused = platform.keys_asked_at is not None and now < platform.keys_asked_at + PAUSE
    if not (fits and age < FRESH_FOR) and not is_paused:
        try:
            key_set = _fetch(platform)
        except PlatformError:
            _store(database, platform, keys_asked_at=now)
            if not fits:
                raise
        else:
            fits = _fits(signed, key_set)
            _store(database, platform, key_set=key_set, keys_fetched_at=now, keys_asked_at=None if fits else now)
    if not fits:
        raise Forbidden("The launch's signature fits none of the keys that we have from the LMS.")
    return signed.payload


def _fetch(platform: Platform) -> str:
    return json.dumps(http.call("GET", platform.jwks_url).parsed(_KeySet, "its keys").keys)


def _store(database: Database, platform: Platform, **values: object) -> None:
    with database.writing() as session:
        session.execute(update(Platform).filter_by(id=platform.id, jwks_url=platform.jwks_url).values(values))


def _fits(signed: jws.CompactSignature, key_set: str) -> bool:
    for key in _candidates(key_set, signed.headers().get("kid")):
        with suppress(JoseError, ValueError, TypeError):
            if jws.validate_compact(signed, key, registry=_REGISTRY):
                return True
    return False


def _candidates(key_set: str, kid: object) -> Iterator[RSAKey]:
    """A key of another kind, or a damaged one, does not spoil the rest."""
    for stored in json.loads(key_set):
        if stored.get("kty") == "RSA" and kid in (None, stored.get("kid")):
            try:
                key = RSAKey.import_key(stored)
            except (JoseError, ValueError, TypeError, KeyError):
                continue
            yield key
