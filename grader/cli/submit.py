"""`warpgrade submit`. The feedback is alone on standard output, as from `check`."""

import re
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import click
from platformdirs import user_config_path
from pydantic import ValidationError

from grader.api import answers
from grader.api.client import Client
from grader.cli import chosen_course, feedback, files, packing
from grader.errors import InstallationError
from grader.handins import names
from worker.model.errors import WarpgradeError
from worker.model.report import Report
from worker.model.value import Value


class Credentials(Value):
    """The portal and the tokens that were used. A token is only ever sent to the portal that it came with."""

    url: str | None = None
    """With the course's prefix, if it was given with one."""
    tokens: dict[str, str] = {}
    """By portal."""


def _path() -> Path:
    return user_config_path("warpgrade") / "submit.json"


def _load() -> Credentials:
    try:
        return Credentials.model_validate_json(_path().read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Credentials()
    except (OSError, ValidationError):
        raise InstallationError(f"{_path()} cannot be read. Delete it, and give --url and --token again.") from None


def _remember(url: str, token: str) -> None:
    before = _load()
    after = Credentials(url=url, tokens=before.tokens | {_split(url)[0]: token})
    if after != before:
        _path().parent.mkdir(parents=True, exist_ok=True)
        # A temporary file is born private, and a reader sees the whole of it or none.
        with tempfile.NamedTemporaryFile("w", dir=_path().parent, delete=False) as file:
            file.write(after.model_dump_json(indent=2))
        Path(file.name).replace(_path())


@click.command()
@click.argument("exercise")
@click.argument("paths", metavar="HANDIN...", nargs=-1, required=True, type=files.HANDIN)
@click.option("--url", envvar="WARPGRADE_URL", help="The address of your course, or of any of its pages. Remembered.")
@click.option("--token", envvar="WARPGRADE_TOKEN", help="From your account page in the portal. Remembered.")
@click.option("--run", "practice", is_flag=True, help="Try the visible cases, for no grade and no attempt.")
@click.option("--without", metavar="NAME", multiple=True, help="Submit without this report, such as report.pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one line of JSON.")
def submit(
    exercise: str,
    paths: tuple[Path, ...],
    url: str | None,
    token: str | None,
    practice: bool,
    without: tuple[str, ...],
    as_json: bool,
) -> None:
    """Send your work to your course, and wait for its feedback.

    All that is named makes one hand-in: files, a folder, a zip or a notebook.
    """
    url, token = _credentials(url, token)
    portal, course = _split(url)
    client = Client(portal, token, chosen_course() or course)
    uploads = packing.pack(paths, partial(client.exercise, exercise))
    accepted, is_resend = client.send(exercise, uploads, without, practice=practice)
    submission_id = accepted.id
    page = f"{portal}{client.prefix}/submissions/{submission_id}"
    _say(f"Received as {'run' if practice else 'submission'} {submission_id}: {page}")
    if accepted.files:
        _say(f"Taken: {names.listed(accepted.files)}.")
    files.say_left_out(accepted.left_out)
    if is_resend:
        _say("This is the same file as your latest submission, so it was not submitted again and used no attempt.")
    try:
        _remember(url, token)
    except OSError as error:
        _say(f"Warning: the address and the token cannot be remembered: {error.strerror}.")
    report, decision = _wait(client, submission_id, page)
    if as_json or not decision:
        label = " ".join(map(click.format_filename, paths))
        files.print_report(report, packing.sources(label, uploads, accepted.files), as_json=as_json)
    if decision:
        click.echo(_decided(decision, report.max_score), err=as_json)
    score = decision.score if decision else report.score
    if not practice:
        with suppress(WarpgradeError):
            summary = client.exercise(exercise)
            # Only work that is sent after the deadline can be worth less than its score.
            if summary.phase != "open" and (points := client.points(exercise, submission_id)) not in (None, score):
                _say(f"\nThis submission is late: it is worth {points:g} of {report.max_score:g}.")
            _say(_standing(summary))
    if decision:
        raise click.exceptions.Exit(int(score != report.max_score))
    raise files.exit_for([report.verdict])


def _credentials(url: str | None, token: str | None) -> tuple[str, str]:
    known = _load()
    url = _course_url(url) if url else known.url
    if not url:
        raise click.UsageError("Give your course's address as --url. It is remembered for the next time.")
    token = (token or known.tokens.get(_split(url)[0], "")).strip()
    if not token:
        raise click.UsageError(f"Give --token. Make one at {url}/account; it is remembered for the next time.")
    if not re.fullmatch(r"[\w-]+", token, re.ASCII):
        raise click.UsageError("--token has a character that no token has. Copy it again, without quotes or spaces.")
    return url, token


def _course_url(url: str) -> str:
    """The address of any page of the course will do."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname:
            prefix = re.search(r"^(?:/api/v1)?(/courses/[^/]+)", parts.path)
            return f"{parts.scheme}://{parts.netloc.lower()}{prefix[1] if prefix else ''}"
    raise click.UsageError("Write --url as https://HOST, as your browser shows it.")


def _split(url: str) -> tuple[str, str]:
    """The portal's address, and the course's slug or an empty string."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}", parts.path.removeprefix("/courses/")


def _wait(client: Client, submission_id: int, page: str) -> tuple[Report, answers.Decision | None]:
    safe, state = f"Your work is stored, and its report will be at {page}", None
    try:
        for result in client.watch(submission_id):
            if result.report:
                return result.report, result.decision
            if result.state != state:
                state = result.state
                _say("Waiting in the queue..." if state == "queued" else "Grading...")
    except WarpgradeError as error:
        raise WarpgradeError(f"{error} {safe}") from None
    except KeyboardInterrupt:
        pass
    raise WarpgradeError(f"Stopped waiting. {safe}")


def _decided(decision: answers.Decision, max_score: float) -> str:
    if decision.score is None:
        heading = "The staff have set this submission aside, and it uses no attempt."
    else:
        heading = f"The staff have given this submission {decision.score:g} of {max_score:g} points."
    return "\n".join([heading, *(f"  {feedback.plain(line)}" for line in decision.reason.split("\n"))])


def _standing(exercise: answers.Exercise) -> str:
    grade, allowed = exercise.grade, exercise.attempts_allowed
    points = "none yet" if grade.points is None else f"{grade.points:g} of {grade.max_points:g}"
    parts = [f"\nYour grade for {exercise.slug}{' so far' * grade.provisional}: {points}."]
    parts += ["The staff set it by hand."] if grade.points is not None and grade.submission is None else []
    parts += [] if exercise.graded else ["This is a practice exercise, which is not in your total."]
    parts += ["The deadline has passed."] if exercise.phase == "late" else []
    parts += [f"Attempts used: {exercise.attempts_used} of {allowed}."] if allowed else []
    return " ".join(parts)


def _say(text: str) -> None:
    click.echo(text, err=True)
