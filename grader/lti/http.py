"""Calls to a platform. Each has a limit on its time and on its answer's size, and follows no redirect."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from pydantic import BaseModel, ValidationError

from grader.errors import Refused
from worker import __version__

TIMEOUT_SECONDS = 15
MAX_BYTES = 1 << 20
MAX_ADDRESS = 2000
_Model = TypeVar("_Model", bound=BaseModel)


class PlatformError(Refused):
    """The LMS did not answer, or its answer cannot be used."""

    status = 502


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_url: str | None

    @property
    def excerpt(self) -> str:
        """The start of the body, fit to show and to store."""
        words = " ".join(self.body[:2000].decode(errors="replace").split())
        return "".join(filter(str.isprintable, words))[:200]

    def parsed(self, model: type[_Model], what: str) -> _Model:
        """The body of a success. `what` completes "when asked for"."""
        asked = f"{host(self.url)}, when asked for {what},"
        if not 200 <= self.status < 300:
            raise PlatformError(f"{asked} answered {self.status}. {self.excerpt}".strip())
        try:
            return model.model_validate_json(self.body)
        except ValidationError as error:
            raise PlatformError(f"{asked} gave an answer that cannot be used: {first_problem(error)}.") from None


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = ".".join(str(part).rpartition("/")[2] for part in problem["loc"])
    return f"{field[:100]}: {problem['msg']}" if field else problem["msg"]


def host(url: str) -> str:
    return urlsplit(url).netloc


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}".removesuffix(":443" if parts.scheme == "https" else ":80")


def is_local(url: str) -> bool:
    name = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return ip_address(name).is_loopback or ip_address(name).is_unspecified
    except ValueError:
        return name.rpartition(".")[2] == "localhost"


def require_address(url: str, *, allow_local: bool) -> str:
    """An LMS is reached by HTTPS. One on this machine, as in a trial, may use HTTP."""
    try:
        parts = urlsplit(url)
        is_plain = url.isascii() and url.isprintable() and not {*url} & {*" \\"} and len(url) <= MAX_ADDRESS
        is_plain = is_plain and bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in (("https", "http") if is_local(url) else ("https",)):
        raise Refused(f"{url[:200]!r} is not an address that starts with https://.")
    if is_local(url) and not allow_local:
        raise Refused(f"{url[:200]!r} is on Warpgrade's own machine, and not at the LMS.")
    return url


def call(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    body: Any = None,
    max_bytes: int = MAX_BYTES,
) -> Answer:
    """Any status is an answer. `body` is sent as JSON. The caller has checked the address."""
    deadline, received = time.monotonic() + TIMEOUT_SECONDS, bytearray()
    # Canvas refuses a request with no User-Agent. A compressed answer could unpack to any size.
    usual = {"User-Agent": f"Warpgrade/{__version__}", "Accept": "application/json", "Accept-Encoding": "identity"}
    try:
        with requests.request(
            method,
            url,
            headers=usual | ({} if body is None else {"Content-Type": "application/json"}) | dict(headers or {}),
            data=form if body is None else json.dumps(body, allow_nan=False),
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
            stream=True,
        ) as response:
            while chunk := response.raw.read1(1 << 16):
                received += chunk
                if len(received) > max_bytes:
                    raise PlatformError(f"The answer of {host(url)} is over the limit of {max_bytes >> 20} MiB.")
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise PlatformError(f"{host(url)} did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except requests.exceptions.SSLError:
        raise PlatformError(f"{host(url)} has a certificate that this machine does not trust.") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError):
        raise PlatformError(f"{host(url)} could not be reached, or broke off its answer.") from None
    next_url = response.links.get("next", {}).get("url")
    return Answer(url, response.status_code, response.headers, bytes(received), next_url)
