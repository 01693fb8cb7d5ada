"""Gradescope's `results.json`. All of its text is marked as plain, since the default format renders HTML."""

from collections.abc import Sequence

from pydantic import JsonValue

from worker.exercise.revision import Revision
from worker.exercise.rubric import Rubric
from worker.model.report import Report, RubricLine, Verdict

Results = dict[str, JsonValue]

NO_SCORE = -1
"""Gradescope needs a number, and in the staff's list of grades a 0 would pass for one that was earned."""
NOT_GRADED = "NOT GRADED"
KILLED = "Grading ended before it could finish, most likely because the autograder ran out of memory."
_FOR_STUDENTS = (
    "This submission has no score yet: it has not been given a zero. Please tell the course staff, who need to look "
    "at it."
)
_FOR_STAFF = (
    f"The score of {NO_SCORE} only marks this submission as not graded. This test is hidden so that the student is "
    "shown no total. The autograder's own output has the details. Run the autograder again, with more memory or time "
    "if it lacked either, or grade the submission by hand."
)


def automatic_points(rubric: Rubric) -> float:
    return rubric.total - sum(points for _, points in left_to_staff(rubric))


def left_to_staff(rubric: Rubric) -> list[tuple[str, float]]:
    """The names and points of the lines that take a marker or a GPU."""
    timed = [(line.name, line.max_points) for line in rubric.speed if line.points]
    return [*timed, *((line.name, line.points) for line in rubric.manual)]


def of_report(revision: Revision, report: Report, feedback: str, notes: Sequence[str]) -> Results:
    """`report` is as a student may see it, and `feedback` is its text."""
    if report.score is None:
        return not_graded(revision, "\n\n".join([feedback, *notes]), report.verdict)
    rubric = revision.settings.rubric
    points = automatic_points(rubric)
    if others := ", ".join(f"{name} ({most:g})" for name, most in left_to_staff(rubric)):
        notes = [*notes, f"The autograder's score is out of {points:g}. The staff add the points for: {others}."]
    lines = [line for line in report.rubric if line.kind == "automatic"]
    uncompiled = RubricLine(name="Compiles", points=0, max_points=points, detail="The autograder's output says why not")
    tests = [_test(line) for line in lines or [uncompiled]]
    return _results(revision, report.verdict, report.score, "\n\n".join([feedback, *notes]), tests)


def not_graded(revision: Revision, cause: str, verdict: Verdict = Verdict.ERROR) -> Results:
    shown: Results = {"name": f"{NOT_GRADED} ({verdict})", "status": "failed", "output": _FOR_STUDENTS}
    hidden: Results = {"name": "For the staff", "status": "failed", "output": _FOR_STAFF, "visibility": "hidden"}
    return _results(revision, verdict, None, f"{NOT_GRADED}. {_FOR_STUDENTS}\n\n{cause}", [shown, hidden])


def _test(line: RubricLine) -> Results:
    status = "passed" if line.points >= line.max_points else "failed"
    return {
        "name": line.name,
        "score": line.points,
        "max_score": line.max_points,
        "status": status,
        "output": line.detail,
    }


def _results(
    revision: Revision, verdict: Verdict, score: float | None, output: str, tests: Sequence[Results]
) -> Results:
    return {
        "score": NO_SCORE if score is None else score,
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"exercise": revision.slug, "revision": revision.hash, "verdict": verdict.value, "score": score},
        "tests": [*tests],
    }
