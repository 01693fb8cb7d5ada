"""The API from a student's side, for `warpgrade submit`."""

import time
from collections.abc import Iterator
from typing import Any, TypeVar
from urllib.parse import quote

import requests
from pydantic import ValidationError

from grader.api import answers
from worker.errors import WarpgradeError
from worker.value import Value

_Answer = TypeVar("_Answer", bound=Value)
_TIMEOUT_SECONDS = 60
_MAX_FAILED_POLLS = 40
_LONGEST_PAUSE = 3.0


class Unreachable(WarpgradeError):
    """The portal gave no answer of its own, so what was asked may or may not have happened."""


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self._token = url, token

    def exercise(self, slug: str) -> answers.Exercise:
        return self._ask("GET", f"exercises/{quote(slug, safe='')}", answers.Exercise)

    def send(self, slug: str, filename: str, data: bytes, *, practice: bool) -> int:
        """Never repeated: a second try could use a second attempt."""
        path = f"exercises/{quote(slug, safe='')}/{'runs' if practice else 'submissions'}"
        try:
            return self._ask("POST", path, answers.Accepted, files={"file": (filename, data)}).id
        except Unreachable as error:
            raise Unreachable(
                f"{error} Look in the portal whether the file arrived before you send it again."
            ) from None

    def watch(self, submission_id: int) -> Iterator[answers.Result]:
        """Every answer until the one with the report. Waits out a restart of the portal."""
        pause, failures = 0.2, 0
        while True:
            try:
                result, failures = self._ask("GET", f"submissions/{submission_id}", answers.Result), 0
            except Unreachable:
                if (failures := failures + 1) == _MAX_FAILED_POLLS:
                    raise
            else:
                yield result
                if result.report:
                    return
            time.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE)

    def _ask(self, method: str, path: str, kind: type[_Answer], **options: Any) -> _Answer:
        address = f"{self.url}/api/v1/{path}"
        try:
            answer = requests.request(
                method, address, auth=self._sign, timeout=_TIMEOUT_SECONDS, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            raise Unreachable(f"Cannot reach {self.url} ({type(error).__name__}).") from None
        if answer.status_code >= 500:
            raise Unreachable(f"{self.url} is failing (HTTP {answer.status_code}).")
        if answer.is_redirect:
            raise WarpgradeError(f"{self.url} redirects to {answer.headers['Location']!r}. Give its address as --url.")
        try:
            if answer.ok:
                return kind.model_validate_json(answer.content)
            raise WarpgradeError(answers.Problem.model_validate_json(answer.content).message)
        except ValidationError:
            raise WarpgradeError(
                f"{self.url} does not answer as this version of Warpgrade does (HTTP {answer.status_code}). "
                "Check the address, or upgrade this command."
            ) from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, since requests would replace a plain header with an entry of ~/.netrc."""
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request
