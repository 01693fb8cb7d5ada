"""Posting one score by Assignment and Grade Services, and telling what the answer means."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from urllib.parse import urlencode, urlsplit

from pydantic import AwareDatetime, BaseModel, Field, RootModel, ValidationError, field_validator
from werkzeug.http import parse_date

from grader import clock
from grader.errors import Refused
from grader.lti import http
from grader.lti.client import READ_RESULT_SCOPE, SCORE_SCOPE, PlatformClient
from grader.lti.http import Answer, PlatformError

_SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"
_RESULTS_TYPE = "application/vnd.ims.lis.v2.resultcontainer+json"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_OUTAGES = {401, 408, 429, 502, 503, 504}
_MAX_SKEW = timedelta(days=1)
"""A time of the LMS's that is further from ours is not believed. Every later score would have to come after it."""


@dataclass(frozen=True)
class Posting:
    line_item_url: str
    subject: str
    points: float
    maximum: float
    submitted_at: datetime | None
    timestamp: datetime
    is_retry: bool
    earlier_shares: tuple[float, ...]
    """Of their maximum, the scores before it that the LMS may hold."""
    may_read_results: bool


class Ending(Enum):
    SENT = auto()
    OUTAGE = auto()
    """Any score would have failed."""
    FAILED = auto()
    """The LMS failed, perhaps on this score alone, as Moodle does on a locked grade."""
    REFUSED = auto()
    EDITED = auto()
    """Somebody changed the grade in the LMS after it changed here."""


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    reason: str = ""
    stored_by: datetime | None = None
    """By the LMS's clock."""
    retry_after: timedelta = timedelta(0)


class _Result(BaseModel):
    user: str | int = Field(alias="userId")
    points: float | None = Field(default=None, alias="resultScore", allow_inf_nan=False)
    maximum: float | None = Field(default=1, alias="resultMaximum", allow_inf_nan=False)
    timestamp: AwareDatetime | None = None

    @field_validator("timestamp")
    @classmethod
    def _believed(cls, time: datetime | None) -> datetime | None:
        return time if time and time < clock.now() + _MAX_SKEW else None

    def is_share(self, share: float) -> bool:
        """Moodle scales a score to its own maximum, and keeps five decimals."""
        return self.points is not None and math.isclose(self.points, share * (self.maximum or 1), abs_tol=2e-5)


def next_second(time: datetime) -> datetime:
    """Moodle compares times in whole seconds, and refuses an equal one."""
    return time.astimezone(UTC).replace(microsecond=0) + timedelta(seconds=1)


def post(client: PlatformClient, score: Posting, redate: Callable[[datetime], bool]) -> Outcome:
    """`redate` stores a later timestamp for the score. It says no if another sender has taken the score over."""
    try:
        answer = _post(client, score, score.timestamp)
        if answer.status not in (400, 409):
            return _outcome(answer)
        later = _explain(client, score) if answer.status == 409 else _after_now(score)
        if isinstance(later, Outcome):
            return later
        answer = _post(client, score, later) if redate(later) else answer
        # A second 409 may be a teacher's edit of this moment. The next try finds that out.
        return Outcome(Ending.FAILED, _said(answer)) if answer.status == 409 else _outcome(answer)
    except PlatformError as error:
        return Outcome(Ending.OUTAGE, str(error))
    except Refused as error:
        return Outcome(Ending.REFUSED, str(error))


def _post(client: PlatformClient, score: Posting, timestamp: datetime) -> Answer:
    body = {
        "userId": score.subject,
        "scoreGiven": score.points,
        "scoreMaximum": score.maximum,
        "timestamp": timestamp.isoformat(timespec="milliseconds"),
        # Any other progress would clear the grade, in Canvas and in Moodle.
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        # Or Canvas would use an attempt, and apply its own late penalty on top of ours. Others ignore it.
        _CANVAS_SUBMISSION: {"new_submission": False},
    }
    if score.submitted_at:
        body["submission"] = {"submittedAt": min(score.submitted_at, timestamp).isoformat(timespec="milliseconds")}
    return client.call("POST", _under(score, "scores"), SCORE_SCOPE, content_type=_SCORE_TYPE, body=body)


def _under(score: Posting, name: str, **query: str) -> str:
    """Moodle's addresses have a query, which stays at the end."""
    url = urlsplit(score.line_item_url)
    queries = "&".join(filter(None, (url.query, urlencode(query))))
    return url._replace(path=f"{url.path.rstrip('/')}/{name}", query=queries).geturl()


def _after_now(score: Posting) -> datetime:
    """Canvas and Open edX answer 400 to a timestamp that is too old. There, only our own scores set that time."""
    return next_second(max(clock.now(), score.timestamp))


def _explain(client: PlatformClient, score: Posting) -> Outcome | datetime:
    """After a 409, the LMS holds something as recent as this score. Gives the outcome, or a timestamp that will do."""
    results = None
    if score.may_read_results:
        url = _under(score, "results", user_id=score.subject)
        answer = client.call("GET", url, READ_RESULT_SCOPE, accept=_RESULTS_TYPE)
        if (outcome := _outcome(answer)).ending in (Ending.OUTAGE, Ending.FAILED):
            return outcome
        with suppress(ValidationError):
            results = RootModel[list[_Result]].model_validate_json(answer.body).root
    if results is None and score.is_retry:
        return _after_now(score)  # Most likely an earlier try arrived. Posting it again makes sure.
    held = next((each for each in results or () if str(each.user) == score.subject), None)
    if held and held.is_share(score.points / score.maximum):
        return Outcome(Ending.SENT, stored_by=held.timestamp or clock.now())
    if held and any(map(held.is_share, score.earlier_shares)):
        return next_second(max(held.timestamp, score.timestamp)) if held.timestamp else _after_now(score)
    value = f" to {held.points:g} of {held.maximum or 1:g}" if held and held.points is not None else ""
    return Outcome(Ending.EDITED, f"The grade was changed in the LMS{value}, after it changed here.")


def _outcome(answer: Answer) -> Outcome:
    status, now, site = answer.status, clock.now(), http.host(answer.url)
    if 200 <= status < 300:
        if answer.body.lstrip().startswith(b"<"):
            return Outcome(Ending.FAILED, f"{site} answered with a web page, which may be a notice or a sign-in.")
        dated = parse_date(answer.headers.get("Date"))
        return Outcome(Ending.SENT, stored_by=dated if dated and dated < now + _MAX_SKEW else now)
    # Canvas throttles with a 403.
    if status in _OUTAGES or 300 <= status < 400 or (status == 403 and b"rate limit" in answer.body.lower()):
        # Without the answer's text, which might name a student who is erased later.
        return Outcome(Ending.OUTAGE, f"{site} answered {status}.", retry_after=_retry_after(answer, now))
    return Outcome(Ending.FAILED if status >= 500 else Ending.REFUSED, _said(answer))


def _retry_after(answer: Answer, now: datetime) -> timedelta:
    asked = answer.headers.get("Retry-After", "").strip()
    if asked.isascii() and asked.isdigit():
        return timedelta(seconds=int(asked[:9]))
    return (parse_date(asked) or now) - now


class _CanvasError(BaseModel):
    message: str


class _Error(BaseModel):
    errors: _CanvasError | None = None
    reason: str | None = None
    """Moodle's."""


def _said(answer: Answer) -> str:
    words = "" if answer.body.lstrip().startswith(b"<") else answer.excerpt
    with suppress(ValidationError):
        error = _Error.model_validate_json(answer.body)
        if message := error.errors.message if error.errors else error.reason:
            words = "".join(filter(str.isprintable, " ".join(message.split())))[:200]
    return f"{http.host(answer.url)} answered {answer.status}{': ' if words else '.'}{words}"
