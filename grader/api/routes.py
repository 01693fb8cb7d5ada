"""The routes. They authenticate by token and never by cookie, so they need no CSRF token."""

from contextlib import suppress

from flask import Blueprint, current_app, g, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import JsonValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized

from grader import clock
from grader.accounts import directory, tokens
from grader.api import answers, openapi
from grader.course import Course, Installation
from grader.errors import Forbidden, NotFound, Refused
from grader.exercises import catalogue, rulebook
from grader.grades.standing import ExerciseProgress, standing
from grader.handins import reading, unpacking
from grader.submissions import costs, history, intake
from grader.submissions.history import Receipt

routes = Blueprint("api", __name__, url_prefix=openapi.PREFIX)


def _course() -> Course:
    course: Course = g.course
    return course


@routes.before_request
def _identify() -> None:
    given, challenge = request.authorization, WWWAuthenticate("bearer")
    if request.endpoint == "api.describe" and not (given and g.course_slug):
        return
    if given is None or given.type != "bearer" or not given.token:
        raise Unauthorized("Send your API token as `Authorization: Bearer TOKEN`.", www_authenticate=challenge)
    installation: Installation = current_app.extensions["installation"]
    with installation.database.reading() as session:
        owner = tokens.owner(session, given.token)
        opened = directory.memberships(session, owner.login, owner.only_courses) if owner else []
    if owner is None:
        message = "This API token is not valid. Make a new one on your account page in the portal."
        raise Unauthorized(message, www_authenticate=challenge)
    memberships = {each.slug: each for each in opened}
    course = None
    with suppress(NotFound):
        course = installation.course(g.course_slug)
    if course is None or course.slug not in memberships:
        with installation.database.reading() as session:
            closed = directory.closed_to(session, owner.login, owner.only_courses)
        if course and course.id in closed:
            raise Forbidden("This token does not open this course. Sign in to the course, and make a new one there.")
        # A course that does not exist gets the same answer as one that the caller is not in.
        raise NotFound(f"You are in no course at this address. Yours: {', '.join(memberships) or 'none'}.")
    g.course, g.account = course, memberships[course.slug].account


@routes.get("/openapi.json")
def describe() -> ResponseReturnValue:
    return openapi.document()


@routes.get("/exercises")
@openapi.operation("listExercises", list[answers.Exercise])
def list_exercises() -> ResponseReturnValue:
    """The exercises, in teaching order"""
    with _course().database.reading() as session:
        mine = standing(session, g.account, clock.now())
    return [_exercise(progress).model_dump(mode="json") for progress in mine.exercises.values()]


@routes.get("/exercises/<slug>")
@openapi.operation("getExercise", answers.ExerciseInFull, 403, 404)
def show_exercise(slug: str) -> ResponseReturnValue:
    """One exercise, with its statement"""
    now = clock.now()
    with _course().database.reading() as session:
        rulebook.admit(session, g.account, slug, now)
        progress = standing(session, g.account, now).exercises[slug]
        found = [] if progress.obstacle else costs.of_submitting(session, g.account, slug, now)
    return answers.ExerciseInFull(
        **dict(_exercise(progress)),
        statement=progress.revision.statement,
        starter=progress.revision.starter,
        starter_files=progress.revision.starter_files,
        provided=progress.revision.provided,
        submit=progress.revision.settings.submit,
        documents=progress.revision.settings.rubric.documents,
        costs=[cost.text for cost in found],
    ).model_dump(mode="json")


@routes.post("/exercises/<slug>/submissions")
@openapi.operation("submit", answers.Accepted, *openapi.PROBLEMS, status=202, form=openapi.FileForm)
def submit(slug: str) -> ResponseReturnValue:
    """Submit a hand-in for a grade

    `file` may repeat, or be a zip or a notebook.
    `Location` is the address to poll. The same bytes as the caller's latest submission to the exercise's current
    revision get its `id`, with `Idempotent-Replayed: true`, and use no attempt, unless its verdict was `error`.
    In a team, that is the latest from any member.
    """
    return _take(slug, practice=False)


@routes.post("/exercises/<slug>/runs")
@openapi.operation("run", answers.Accepted, *openapi.PROBLEMS, status=202, form=openapi.FileForm)
def run(slug: str) -> ResponseReturnValue:
    """Try a hand-in on the visible cases, for no grade and no attempt. `Location` is the address to poll"""
    return _take(slug, practice=True)


@routes.get("/submissions")
@openapi.operation("listSubmissions", list[answers.Submission], 404, query=openapi.SubmissionFilter)
def list_submissions() -> ResponseReturnValue:
    """The submissions of the caller and their teams, newest first"""
    slug = request.args.get("exercise")
    with _course().database.reading() as session:
        known = standing(session, g.account, clock.now()).exercises
    if slug is not None and slug not in known:
        raise catalogue.no_such(slug, known)
    receipts = [receipt for name, progress in known.items() if slug in (None, name) for receipt in progress.receipts]
    return [_submission(each, known[each.exercise]) for each in sorted(receipts, key=lambda each: -each.id)]


@routes.get("/submissions/<int(min=1, max=999999999):id>")
@openapi.operation("getResult", answers.Result, 404)
def show(id: int) -> ResponseReturnValue:
    """The state and report of a submission or a run"""
    with _course().database.reading() as session:
        receipt, report = history.result(session, g.account, id)
    result = answers.Result(id=receipt.id, state=receipt.state.value, report=report, decision=_decision(receipt))
    return result.model_dump(mode="json", exclude=None if result.decision else {"decision"})


def _take(slug: str, *, practice: bool) -> ResponseReturnValue:
    request.max_content_length = unpacking.MAX_REQUEST_BYTES
    files, now = request.files.getlist("file"), clock.now()
    if not files:
        raise BadRequest("Send the source as a file in the multipart field `file`, as `curl -F file=@kernel.cu` does.")
    with _course().database.reading() as session:
        rulebook.admit(session, g.account, slug, now)
        revision = catalogue.current(session, slug)
    handin = reading.uploaded([(file.filename or "", file.read()) for file in files]).hand_in(revision)
    given = {*(file.name for file in handin.documents), *request.form.getlist("without")}
    if not practice and (missing := [name for name in revision.settings.rubric.documents if name not in given]):
        raise Refused(
            f"{missing[0]} is missing. Send it with the code. To submit without it, add the field `without`, "
            f"or the option --without, with {missing[0]} as its value."
        )
    with _course().database.writing() as session:
        accepted = intake.receive(session, g.account, slug, handin, now, practice=practice)
    headers = {"Location": url_for("api.show", id=accepted.id)}
    if accepted.is_resend:
        headers[answers.RESENT_HEADER] = "true"
    taken = tuple(str(file.path) for file in handin.code)
    files_taken = () if taken == (handin.label,) else taken
    return (
        answers.Accepted(id=accepted.id, files=files_taken, left_out=handin.left_out).model_dump(exclude_defaults=True),
        202,
        headers,
    )


def _exercise(progress: ExerciseProgress) -> answers.Exercise:
    terms, grade, settings = progress.terms, progress.grade, progress.revision.settings
    return answers.Exercise(
        slug=terms.slug,
        title=settings.title,
        summary=settings.summary if progress.is_readable else "",
        phase=progress.phase.value,
        opens=terms.rules.opens,
        due=terms.due,
        closes=terms.closes,
        late_penalty=terms.rules.late_penalty,
        counts=terms.rules.counts.value,
        attempts_used=progress.attempts_used,
        attempts_allowed=terms.rules.attempts,
        grade=answers.Grade(
            points=grade.points,
            max_points=progress.max_points,
            submission=grade.counted.attempt.id if grade.is_by_attempt and grade.counted else None,
            provisional=grade.is_provisional,
        ),
        graded=terms.rules.graded,
        team_size=terms.rules.team_size,
        team=tuple(each.login for each in progress.team.enrolled) if progress.team else (),
    )


def _submission(receipt: Receipt, progress: ExerciseProgress) -> dict[str, JsonValue]:
    worth = progress.worth(receipt.id)
    return answers.Submission(
        id=receipt.id,
        exercise=receipt.exercise,
        received_at=receipt.received_at,
        filename=receipt.filename,
        state=receipt.state.value,
        verdict=receipt.verdict,
        score=receipt.score,
        max_score=receipt.max_score,
        days_late=progress.terms.days_late(receipt.received_at),
        uses_attempt=not receipt.refunded,
        points=worth.points if worth else None,
        decision=_decision(receipt),
        provisional=receipt.is_provisional,
        marks=None if receipt.marks is None else receipt.marked,
        sender=receipt.login,
    ).model_dump(mode="json")


def _decision(receipt: Receipt) -> answers.Decision | None:
    return None if receipt.decision is None else answers.Decision(score=receipt.score, reason=receipt.decision)
