"""The API from a student's side, for `warpgrade submit`."""

import time
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

import requests
from pydantic import BaseModel, RootModel, ValidationError

from grader.api import answers
from grader.errors import InstallationError, Refused

_Answer = TypeVar("_Answer", bound=BaseModel)
_Submissions = RootModel[list[answers.Submission]]
_TIMEOUT_SECONDS = 60
_MAX_FAILED_POLLS = 40
_LONGEST_PAUSE = 3.0


class Unreachable(InstallationError):
    """The portal did not answer, so the request may or may not have been carried out."""


class Client:
    def __init__(self, url: str, token: str, course: str | None = None) -> None:
        """Without a course, the installation's first."""
        self.url, self._token = url, token
        self.prefix = f"/courses/{quote(course, safe='')}" if course else ""

    def exercise(self, slug: str) -> answers.ExerciseInFull:
        return self._get(f"exercises/{quote(slug, safe='')}", answers.ExerciseInFull)

    def points(self, slug: str, submission_id: int) -> float | None:
        """What the submission is worth after any late penalty."""
        listed = self._get(f"submissions?exercise={quote(slug, safe='')}", _Submissions).root
        return next((each.points for each in listed if each.id == submission_id), None)

    def send(
        self, slug: str, files: Sequence[tuple[str, bytes]], without: Sequence[str] = (), *, practice: bool
    ) -> tuple[answers.Accepted, bool]:
        """The receipt, and whether the portal had these files already."""
        path = f"exercises/{quote(slug, safe='')}/{'runs' if practice else 'submissions'}"
        try:
            answer = self._request("POST", path, files=[("file", each) for each in files], data={"without": without})
        except Unreachable as error:
            raise Unreachable(f"{error} Send the same file again: if it did arrive, that uses no attempt.") from None
        return self._read(answer, answers.Accepted), answers.RESENT_HEADER in answer.headers

    def watch(self, submission_id: int) -> Iterator[answers.Result]:
        """Every answer until the one with the report. Waits out a restart of the portal."""
        pause, failures = 0.2, 0
        while True:
            try:
                result, failures = self._get(f"submissions/{submission_id}", answers.Result), 0
            except Unreachable:
                if (failures := failures + 1) == _MAX_FAILED_POLLS:
                    raise
            else:
                yield result
                if result.report:
                    return
            time.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE)

    def _get(self, path: str, kind: type[_Answer]) -> _Answer:
        return self._read(self._request("GET", path), kind)

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        address = f"{self.url}/api/v1{self.prefix}/{path}"
        try:
            answer = requests.request(
                method, address, auth=self._sign, timeout=_TIMEOUT_SECONDS, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            raise Unreachable(f"Cannot reach {self.url} ({type(error).__name__}).") from None
        if answer.status_code >= 500:
            raise Unreachable(f"{self.url} is failing (HTTP {answer.status_code}).")
        if answer.status_code == 413 and "json" not in answer.headers.get("Content-Type", ""):
            raise Refused(f"{self.url} refuses a request of this size. Send only the source files.")
        if answer.is_redirect:
            raise Refused(f"{self.url} redirects to {answer.headers['Location']!r}. Give its address as --url.")
        return answer

    def _read(self, answer: requests.Response, kind: type[_Answer]) -> _Answer:
        try:
            if answer.ok:
                return kind.model_validate_json(answer.content)
            raise Refused(answers.Problem.model_validate_json(answer.content).message)
        except ValidationError:
            raise Refused(
                f"{self.url} does not answer as this version of Warpgrade does (HTTP {answer.status_code}). "
                "Check the address, or upgrade this command."
            ) from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Passed as `auth`, since requests would replace a plain header with an entry of ~/.netrc."""
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request
