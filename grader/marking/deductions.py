"""The deductions that staff choose from: those of `exercise.toml`, and those that they add while they mark."""

import hashlib

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import audit, user_text
from grader.audit import Actor, Topic
from grader.errors import NotFound, Refused
from grader.exercises import catalogue
from grader.exercises.models import Exercise
from grader.marking.models import StoredDeduction
from grader.submissions.marks import Marks, StoredMarks
from grader.submissions.models import Submission
from worker.exercise.rubric import MAX_DEDUCTION_CHARACTERS, Deduction, ManualLine

MAX_A_LINE = 200


def key(deduction: Deduction) -> str:
    """Names it in a form, whatever is added before it or happens to its points."""
    return hashlib.sha256(deduction.text.encode()).hexdigest()[:12]


def stored(session: Session, exercise: Exercise) -> list[StoredDeduction]:
    return [each for each in _rows(session, exercise) if each.points]


def _rows(session: Session, exercise: Exercise) -> list[StoredDeduction]:
    """With those that staff have withdrawn."""
    return list(
        session.scalars(select(StoredDeduction).filter_by(exercise_id=exercise.id).order_by(StoredDeduction.id))
    )


def offered(session: Session, exercise: Exercise) -> dict[str, list[Deduction]]:
    """By line. A new one comes last, so the keys of the others stay as they are."""
    lines = exercise.revision.content.settings.rubric.manual
    points = {line.name: {each.text: each.points for each in line.deductions} for line in lines}
    for each in sorted(_rows(session, exercise), key=lambda row: bool(row.points)):
        if each.points:
            points.get(each.line, {})[each.text] = each.points
        else:
            points.get(each.line, {}).pop(each.text, None)
    return {name: [Deduction(text=text, points=off) for text, off in found.items()] for name, found in points.items()}


def checked(line: ManualLine, text: str, points: float | None) -> Deduction:
    text = " ".join(user_text.checked(text, "deduction's text").split())
    if points is None or not 0 < round(points, 2) <= line.points:
        raise Refused(f"A deduction from {line.name} takes off more than 0 and at most {line.points:g} points.")
    try:
        return Deduction(text=text, points=round(points, 2))
    except ValidationError:
        raise Refused(f"A deduction's text has at most {MAX_DEDUCTION_CHARACTERS} characters.") from None


def remember(session: Session, exercise: Exercise, marks: Marks) -> None:
    """The caller has locked the exercise."""
    known = {(each.line, each.text) for each in stored(session, exercise)}
    for line in marks.lines:
        new = [each for each in line.deductions if (line.name, each.text) not in known]
        if new and sum(name == line.name for name, _ in known) + len(new) > MAX_A_LINE:
            raise Refused(f"{line.name} has {MAX_A_LINE} deductions, which is the limit. Use the other points off.")
        session.add_all(StoredDeduction(exercise_id=exercise.id, line=line.name, **dict(each)) for each in new)


def lock(session: Session, slug: str, deduction_id: int) -> StoredDeduction:
    exercise = catalogue.lock(session, slug)
    found = session.get(StoredDeduction, deduction_id, populate_existing=True)
    if found is None or found.exercise_id != exercise.id or not found.points:
        raise NotFound("There is no such deduction. It may be removed already.")
    return found


def change(session: Session, actor: Actor, slug: str, deduction_id: int, text: str, points: float) -> int:
    """In every submission that has it, released or not. Returns how many those are."""
    row, exercise = lock(session, slug, deduction_id), catalogue.named(session, slug)
    lines = exercise.revision.content.settings.rubric.manual
    if not (line := next((each for each in lines if each.name == row.line), None)):
        raise NotFound(f"The rubric no longer has the line {row.line}.")
    new = checked(line, text, points)
    if new.text != row.text and any(each.text == new.text for each in offered(session, exercise)[row.line]):
        raise Refused(f"{row.line} has another deduction with that text.")
    count = _replace(session, actor, exercise, row, new)
    if new.text != row.text:
        _withdraw(session, exercise, row)
    row.text, row.points = new.text, new.points
    return count


def remove(session: Session, actor: Actor, slug: str, deduction_id: int) -> int:
    """Its points go back to every submission that has it. Returns how many those are."""
    row, exercise = lock(session, slug, deduction_id), catalogue.named(session, slug)
    count = _replace(session, actor, exercise, row, None)
    _withdraw(session, exercise, row)
    session.delete(row)
    return count


def _withdraw(session: Session, exercise: Exercise, row: StoredDeduction) -> None:
    """Where `exercise.toml` lists its text. A marker can still add it anew."""
    lines = exercise.revision.content.settings.rubric.manual
    if any(each.text == row.text for line in lines if line.name == row.line for each in line.deductions):
        session.add(StoredDeduction(exercise_id=exercise.id, line=row.line, text=row.text, points=0))


def _replace(session: Session, actor: Actor, exercise: Exercise, old: StoredDeduction, new: Deduction | None) -> int:
    count = 0
    for row in session.scalars(select(StoredMarks).join(Submission).where(Submission.exercise_id == exercise.id)):
        line = row.content.line(old.line)
        if line and any(each.text == old.text for each in line.deductions):
            kept = tuple(filter(None, (new if each.text == old.text else each for each in line.deductions)))
            changed = line.model_copy(update={"deductions": kept})
            row.take(Marks(lines=tuple(changed if each is line else each for each in row.content.lines)))
            count += 1
    detail = f"{old.line}: {old.points:g} off for “{old.text}”"
    detail += f" is now {new.points:g} off for “{new.text}”" if new else ""
    what = f"{'Changed' if new else 'Removed'} a deduction in {exercise.slug}"
    detail += f", in {user_text.counted(count, 'submission')}"
    audit.record(session, actor, Topic.MARKS, what, detail, exercise=exercise.slug)
    return count
