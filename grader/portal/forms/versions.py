"""The stored values that each form shows. The template records them, and the view checks that none has changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.accounts.models import Account
from grader.audit import Topic
from grader.comments import Comment
from grader.exercises.teams import Team
from grader.grades.standing import ExerciseProgress
from grader.marking.models import StoredDeduction
from grader.marking.sheets import Sheet
from grader.regrades.preview import Preview
from grader.roster.enrolling import ImportPlan
from grader.rules.terms import CourseRules, ExerciseRules, Terms
from grader.similarity.reviews import Review
from grader.submissions.history import Receipt
from grader.submissions.marks import StoredMarks
from grader.teams import editing
from grader.teams.invitations import Offer
from worker.exercise.revision import Revision

_GRADING = (Topic.GRADE, Topic.EXERCISE_RULES, Topic.EXTENSION, Topic.REVISION)


@dataclass(frozen=True)
class FormVersion:
    values: Mapping[str, object]
    """By the name of their field. A value with no field is one that the edit was based on."""
    topics: tuple[Topic, ...]
    """With the exercise and the subject, they pick the audit log's entries that say who changed it."""
    exercise: str | None = None
    subject: Account | None = None


def override(student: Account, progress: ExerciseProgress) -> FormVersion:
    stored, counted = progress.grade.override, progress.grade.counted
    values = {
        "points": stored and stored.points,
        "message": stored and stored.reason,
        "grade without an override": counted and counted.points,
    }
    return FormVersion(values, _GRADING, progress.terms.slug, student)


def review(slug: str, stored: Review) -> FormVersion:
    return FormVersion({"message": stored.note, "dismissed": stored.is_dismissed}, (Topic.SIMILARITY,), slug)


def extension(student: Account, terms: Terms) -> FormVersion:
    values = {"due": terms.extension, "time_zone": terms.course.time_zone}
    return FormVersion(values, (Topic.EXTENSION, Topic.COURSE_RULES), terms.slug, student)


def decision(student: Account, receipt: Receipt) -> FormVersion:
    values = {"points": receipt.unmarked_score, "message": receipt.decision}
    return FormVersion(values, _GRADING, receipt.exercise, student)


def comment(stored: Comment) -> FormVersion:
    return FormVersion({"comment": f"{stored.author}, on {stored.place}: {stored.text}"}, ())


def marks(sheet: Sheet) -> FormVersion:
    def told(name: str) -> str | None:
        mark = sheet.stored.content.line(name) if sheet.stored else None
        return f"{mark.points:g} of {mark.max_points:g}. {'; '.join(mark.detail.splitlines())}" if mark else None

    values = {f"marks for {each.line.name}": told(each.line.name) for each in sheet.lines}
    return FormVersion(values, (Topic.MARKS, Topic.REVISION), sheet.slug, sheet.student)


def release(slug: str, unreleased: Sequence[StoredMarks]) -> FormVersion:
    told = "; ".join(f"submission {each.submission_id} has {each.points:g}" for each in unreleased)
    return FormVersion({"marks to release": told}, (Topic.MARKS,), slug)


def deduction(slug: str, stored: StoredDeduction) -> FormVersion:
    return FormVersion({"text": stored.text, "points": stored.points}, (Topic.MARKS,), slug)


def leaderboard_name(name: str | None) -> FormVersion:
    """With no topic, since a student's form must show nothing of the audit log."""
    return FormVersion({"name": name}, ())


def offer(shown: Offer) -> FormVersion:
    members = ", ".join(each.login for each in shown.members)
    return FormVersion({"members": members, "submissions between you": shown.submissions}, ())


def team(stored: Team) -> FormVersion:
    return FormVersion({"members": ", ".join(each.login for each in stored.enrolled)}, ())


def teams(slug: str, preview: editing.Preview) -> FormVersion:
    moves = (f"{each.student.login} from {each.old.name if each.old else 'no team'}" for each in preview.plan.moves)
    planned = (f"{each.name}: {', '.join(member.login for member in each.members)}" for each in preview.plan.teams)
    values = {"who moves": "; ".join(moves), "teams": "; ".join(planned), "their work": " ".join(preview.warnings)}
    return FormVersion(values, (Topic.TEAM,), slug)


def course(stored: CourseRules) -> FormVersion:
    return FormVersion(dict(stored), (Topic.COURSE_RULES,))


def rules(slug: str, stored: ExerciseRules, of_course: CourseRules) -> FormVersion:
    values = {**dict(stored), "time_zone": of_course.time_zone}
    return FormVersion(values, (Topic.EXERCISE_RULES, Topic.COURSE_RULES), slug)


def exercises(stored: Mapping[str, ExerciseRules]) -> FormVersion:
    values = {
        f"exercise {slug}": f"{'hidden' if each.draft else 'open'}, {'graded' if each.graded else 'practice'}"
        for slug, each in stored.items()
    }
    return FormVersion(values, (Topic.EXERCISE_RULES, Topic.REVISION))


def extensions(slug: str, by_login: Mapping[str, datetime], of_course: CourseRules) -> FormVersion:
    values = {extension_name(login): due for login, due in by_login.items()}
    return FormVersion({**values, "time_zone": of_course.time_zone}, (Topic.EXTENSION, Topic.COURSE_RULES), slug)


def extension_name(login: str) -> str:
    return f"extension of {login}"


def files(revision: Revision) -> FormVersion:
    values = {f"source:{name}": text for name, text in revision.files.items()}
    return FormVersion(values, (Topic.REVISION,), revision.slug)


def staff(members: Iterable[Account]) -> FormVersion:
    return FormVersion({f"role of {each.login}": each.role.label for each in members}, (Topic.ROLE,))


def roster(plan: ImportPlan) -> FormVersion:
    lists = {"to be added": plan.added, "to be changed": plan.changed, "to be dropped": plan.dropped}
    values = {name: "; ".join(f"{each.login} {each.detail}".strip() for each in rows) for name, rows in lists.items()}
    return FormVersion(values, (Topic.ROSTER, Topic.ROLE))


def regrade(preview: Preview) -> FormVersion:
    values = {
        "message": preview.regrade.reason,
        "submissions taken": len(preview.pairs),
        "grades that change": "; ".join(
            f"{each.login} {_grade(each.old)} → {_grade(each.new)}" for each in preview.effects
        ),
    }
    return FormVersion(values, _GRADING, preview.regrade.exercise)


def _grade(points: float | None) -> str:
    return "none" if points is None else f"{points:g}"
