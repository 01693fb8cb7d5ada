"""The OpenAPI document. spectree makes it from the routes, their docstrings and the classes of their answers."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field
from spectree import Response, SpecTree
from spectree.model_adapter.pydantic_adapter import BaseFile

from grader.api.answers import Problem
from grader.submissions.intake import RATE_LIMIT
from worker import __version__
from worker.model.source import MAX_BYTES

PREFIX = "/api/v1"

PROBLEMS = {
    400: "There is no file in the field `file`.",
    401: "The token is missing or not valid.",
    403: "The course's rules forbid it: the exercise is not open, or no attempt is left.",
    404: "It does not exist, or is not the caller's to read, or the caller is not in the course.",
    413: f"A source file is over {MAX_BYTES:,} bytes, or the hand-in is past another of its limits.",
    422: "A file is missing, doubled, empty or binary, or a zip or a notebook cannot be used.",
    429: f"The account has sent {RATE_LIMIT} of these in the last minute. `Retry-After` gives the seconds to wait.",
    503: "The database is not answering.",
}
_spec = SpecTree(
    "flask",
    mode="strict",
    annotations=False,
    title="Warpgrade",
    description="Each route is there for any course, under `/courses/{course}`, and without that for the first.",
    version=__version__,
    servers=[{"url": PREFIX}],
    security_schemes=[{"name": "token", "data": {"type": "http", "scheme": "bearer"}}],
    security={"token": []},
    naming_strategy=lambda model: model.__name__,
    nested_naming_strategy=lambda _, child: child,
    validation_error_status=401,  # spectree lists this status under every route.
)


class FileForm(BaseModel):
    file: list[BaseFile] = Field(description="Source files and reports, a zip of them, or a notebook.")
    without: list[str] = Field([], description="The names of the reports that are left out on purpose.")


class SubmissionFilter(BaseModel):
    exercise: str | None = Field(None, description="A slug.")


def operation(name: str, answer: Any, *errors: int, status: int = 200, **request: Any) -> Callable[..., Any]:
    """Describes a route. The route checks its own input, so that each refusal has a `message`."""
    problems = {f"HTTP_{code}": (Problem, PROBLEMS[code]) for code in (*errors, 401, 404, 503)}
    responses = Response(**{f"HTTP_{status}": answer}, **problems)
    return _spec.validate(resp=responses, operation_id=name, skip_validation=True, **request)


def document() -> dict[str, Any]:
    paths = {path.removeprefix(PREFIX): item for path, item in _spec.spec["paths"].items()}
    for path, item in paths.items():
        if "{course}" in path:
            paths[path] = {
                method: each | {"operationId": f"{each['operationId']}InCourse"} for method, each in item.items()
            }
    return {**_spec.spec, "paths": paths}
