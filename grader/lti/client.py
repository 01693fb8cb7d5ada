"""Calling a platform's services with an access token, which we get for a signed assertion."""

import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urljoin

from pydantic import BaseModel, Field

from grader import clock
from grader.lti import http, keys
from grader.lti.http import Answer, PlatformError
from grader.lti.models import Platform
from grader.storage.database import Database

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
LINE_ITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_LINE_ITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
READ_RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

MAX_PAGES = 400
MAX_LIST_BYTES = 16 << 20
MAX_LIST_TIME = timedelta(minutes=2)
_ASSERTION_SECONDS = 300
_RENEW_EARLY = timedelta(seconds=60)


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = Field(default=3600, ge=0, le=10**9)


class PlatformClient:
    """It keeps its tokens, so keep it. It may write our keys, so call it outside a transaction."""

    def __init__(self, database: Database, platform: Platform) -> None:
        self._database = database
        self._platform = platform
        self._tokens: dict[str, tuple[str, datetime]] = {}

    def call(
        self,
        method: str,
        url: str,
        scope: str,
        *,
        accept: str = "application/json",
        content_type: str | None = None,
        body: Any = None,
        max_bytes: int = http.MAX_BYTES,
    ) -> Answer:
        """Any status is an answer. Raises `PlatformError` if there is none, or no token is given."""
        http.require_address(url, allow_local=http.is_local(self._platform.token_url))
        headers = {"Accept": accept} | ({"Content-Type": content_type} if content_type else {})
        for _ in range(2):
            bearer = {"Authorization": f"Bearer {self._token(scope)}"}
            answer = http.call(method, url, headers=headers | bearer, body=body, max_bytes=max_bytes)
            if answer.status != 401:
                break
            del self._tokens[scope]  # The platform may forget a token before its time.
        return answer

    def pages(self, url: str, scope: str, accept: str) -> Iterator[Answer]:
        """Each page of a list. It raises where it cannot reach the end, so a part is never taken for the whole."""
        seen, size, deadline = {url}, 0, clock.now() + MAX_LIST_TIME
        while True:
            answer = self.call("GET", url, scope, accept=accept, max_bytes=MAX_LIST_BYTES)
            yield answer
            if answer.next_url is None:
                return
            size += len(answer.body)
            url = _next_address(answer.url, answer.next_url)
            if url in seen:
                raise PlatformError(f"The pages of {http.host(url)}'s list lead in a circle.")
            if len(seen) >= MAX_PAGES or size > MAX_LIST_BYTES or clock.now() > deadline:
                limits = f"{MAX_PAGES} pages, {MAX_LIST_BYTES >> 20} MiB or {MAX_LIST_TIME.seconds} seconds"
                raise PlatformError(f"The list at {http.host(url)} is over the limit of {limits}.")
            seen.add(url)

    def _token(self, scope: str) -> str:
        now = clock.now()
        if scope not in self._tokens or self._tokens[scope][1] <= now:
            form = {
                "grant_type": "client_credentials",
                "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
                "client_assertion": self._assertion(now),
                "scope": scope,
            }
            grant = http.call("POST", self._platform.token_url, form=form).parsed(_Grant, "an access token")
            self._tokens[scope] = grant.access_token, now + timedelta(seconds=grant.expires_in) - _RENEW_EARLY
        return self._tokens[scope][0]

    def _assertion(self, now: datetime) -> str:
        platform, issued = self._platform, int(now.timestamp())
        claims = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": [platform.token_audience, platform.token_url] if platform.token_audience else platform.token_url,
            "iat": issued - 5,  # A platform whose clock is a little behind refuses a time in its future.
            "exp": issued + _ASSERTION_SECONDS,
            "jti": secrets.token_urlsafe(24),
        }
        return keys.sign(self._database, claims, now)


def _next_address(current: str, named: str) -> str:
    """The token goes with the request, so the next page must be where the first was."""
    try:
        if http.origin(url := urljoin(current, named)) == http.origin(current):
            return url
    except ValueError:
        pass
    raise PlatformError(f"{http.host(current)} names a next page on another site: {named[:200]!r}.")
