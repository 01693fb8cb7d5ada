"""What marks do to a grade: before and after their release, through regrades and resubmissions, and in the exports."""

import csv
import io
from datetime import timedelta

import pytest
from sqlalchemy import select

from grader import audit
from grader.accounts.models import User
from grader.authoring import publishing
from grader.errors import Conflict, Refused
from grader.exercises import catalogue
from grader.grades import bulk, exports, manual
from grader.marking import deductions, queue, releasing
from grader.regrades import queries, service
from grader.regrades.preview import preview
from grader.roster import erasure
from grader.storage.columns import Base
from grader.submissions import costs
from tests.support import builders, lab
from tests.support.builders import BY_STAFF, NOON

LATER = NOON + timedelta(days=1)
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def _lab(course):
    lab.publish(course)


def grade(course, account):
    """Its points, and whether it is provisional. The student's page and the gradebook must agree."""
    own = builders.grade(course, account, "lab")
    with course.database.reading() as session:
        (record,) = bulk.records(session, select(User.id).filter_by(id=account.id))
    theirs = record.grades["lab"]
    assert (theirs.points, theirs.is_provisional) == (own.points, own.is_provisional)
    return own.points, own.is_provisional


def unmarked(course):
    with course.database.reading() as session:
        return queue.unmarked(session, "lab", NOON)


def exported(course, form="csv", **options):
    with course.database.reading() as session:
        return list(csv.DictReader(io.StringIO(exports.gradebook(session, form, NOON, **options).data.decode())))


def test_marks_count_once_they_are_released(course, ann, ta):
    number = lab.send(course, ann)
    assert (grade(course, ann), unmarked(course)) == ((100, True), [number])
    lab.mark(course, ta, number, "No plot", "No units", other=1, comment="Long lines.")
    assert (grade(course, ann), unmarked(course)) == ((100, True), [])
    lab.release(course)
    assert grade(course, ann) == (113.5, False)
    with pytest.raises(Conflict):
        lab.release(course)


@on_sqlite
def test_a_student_sees_nothing_of_marks_before_their_release(course, ann, ta, client):
    number, token = lab.send(course, ann), builders.bearer(course, ann)
    paths = (f"/submissions/{number}", f"/api/v1/submissions/{number}", "/api/v1/submissions", "/grades")

    def seen():
        return [builders.words(client.get(path, headers=token)) for path in paths]

    before = seen()
    lab.mark(course, ta, number, "No plot", comment="<b>Tidy</b>")
    assert seen() == before
    lab.release(course)
    assert "4 off: No plot" in seen()[0]
    assert "<b>Tidy</b>" in seen()[0]
    report = client.get(paths[1], headers=token).json["report"]
    assert (report["score"], report["provisional"]) == (116, False)
    assert [(line["name"], line["points"]) for line in report["rubric"][2:]] == [("Report", 11), ("Style", 5)]
    (listed,) = client.get(paths[2], headers=token).json
    assert (listed["score"], listed["marks"], listed["provisional"]) == (116, 16, False)


@on_sqlite
def test_work_with_no_points_yet_has_no_grade_even_once_the_exercise_has_closed(course, ann):
    lab.send(course, ann, 0, now=NOON - timedelta(days=2))
    builders.exercise_rules(course, "lab", closes=NOON - timedelta(days=1))
    assert grade(course, ann) == (None, True)
    assert exported(course)[0]["lab"] == ""


@on_sqlite
def test_a_line_whose_file_is_missing_is_settled_and_the_others_are_marked(course, ann, ta, client):
    number = lab.send(course, ann, documents={})
    assert "report.pdf was not handed in" in builders.words(client.get(f"/submissions/{number}"))
    lab.mark(course, ta, number)
    lab.release(course)
    assert grade(course, ann) == (105, False)


def test_marks_survive_a_regrade_and_its_undoing(course, ann, ta):
    lab.mark(course, ta, lab.send(course, ann, 1), "No plot")
    lab.release(course)
    regrade = builders.regraded(course, [lab.report(course)], slug="lab")
    with course.database.writing() as session:
        (effect,) = preview(session, regrade, NOON).effects
        service.apply(session, BY_STAFF, regrade, never_lower=False)
    assert (effect.old, effect.new) == (46, 116)
    assert (grade(course, ann), unmarked(course)) == ((116, False), [])
    with course.database.writing() as session:
        assert queries.notices(session, ann)[0].old_score == 46
        service.undo(session, BY_STAFF, regrade)
    assert grade(course, ann) == (46, False)


@on_sqlite
@pytest.mark.parametrize(("counts", "meanwhile"), [("best", 116), ("last", 100)])
def test_a_resubmission_is_marked_anew_and_its_sender_is_told_so(course, ann, ta, counts, meanwhile):
    builders.exercise_rules(course, "lab", counts=counts)
    lab.mark(course, ta, first := lab.send(course, ann), "No plot")
    lab.release(course)
    with course.database.reading() as session:
        assert f"marked:{first}" in [cost.key for cost in costs.of_submitting(session, ann, "lab", NOON)]
    second = lab.send(course, ann, documents={"report.pdf": lab.pdf("With a plot")})
    assert (grade(course, ann), unmarked(course)) == ((meanwhile, True), [second])
    lab.mark(course, ta, second)
    assert grade(course, ann) == (meanwhile, True)
    lab.release(course)
    assert grade(course, ann) == (120, False)


@on_sqlite
@pytest.mark.parametrize(
    ("work", "chosen"),
    [
        ([(2, True, NOON), (2, True, NOON), (1, True, NOON)], 2),
        ([(2, True, NOON), (2, False, NOON)], 1),
        ([(2, False, NOON), (2, True, LATER)], 2),
        ([(2, True, NOON), (2, True, LATER)], 1),
    ],
    ids=["the latest of the best", "the one with a report", "a late report is worth it", "the one in time"],
)
def test_one_submission_is_marked_and_low_marks_do_not_bring_up_another(course, ann, ta, work, chosen):
    builders.exercise_rules(course, "lab", due=NOON, late_penalty=10)
    for right, has_report, now in work:
        lab.send(course, ann, right, documents=None if has_report else {}, now=now)
    assert unmarked(course) == [chosen]
    lab.mark(course, ta, chosen, "No plot", other=5, comment="Unreadable.")
    lab.release(course)
    assert (unmarked(course), grade(course, ann)[1]) == ([], False)


@on_sqlite
def test_a_late_penalty_applies_to_marks_too(course, ann, ta):
    builders.exercise_rules(course, "lab", due=NOON, late_penalty=10)
    lab.mark(course, ta, lab.send(course, ann, now=LATER))
    lab.release(course)
    assert grade(course, ann) == (108, False)


@on_sqlite
@pytest.mark.parametrize("verdict", ["needs-review", "error"])
def test_marks_are_added_to_a_score_that_staff_decide(course, ann, ta, client, verdict):
    unscored = builders.report(verdict=verdict, score=None, max_score=120)
    number = builders.graded(course, ann, unscored, slug="lab", documents={"report.pdf": lab.pdf()})
    with pytest.raises(Refused, match="from 0 to 100"), course.database.writing() as session:
        manual.decide(session, BY_STAFF, number, 101, "Right.")
    with course.database.writing() as session:
        manual.decide(session, BY_STAFF, number, 90, "Nearly right.")
    lab.mark(course, ta, *unmarked(course), "No plot")
    lab.release(course)
    assert grade(course, ann) == (106, False)
    assert "4 off: No plot" in builders.words(client.get(f"/submissions/{number}"))


def test_a_changed_deduction_changes_every_submission_that_has_it(course, ann, ta):
    bob = builders.person(course, "bob")
    lab.mark(course, ta, lab.send(course, ann), "No plot")
    lab.mark(course, ta, lab.send(course, bob), "No units")
    lab.release(course)
    with course.database.writing() as session:
        assert deductions.change(session, BY_STAFF, "lab", 1, "No plot", 2) == 1
    assert (grade(course, ann)[0], grade(course, bob)[0]) == (118, 118.5)
    with course.database.writing() as session:
        assert deductions.remove(session, BY_STAFF, "lab", 2) == 1
        told = [entry.detail for entry in audit.entries(session, 5)]
    assert grade(course, bob)[0] == 120
    assert told[1:3] == [
        "Report: 4 off for “No plot” is now 2 off for “No plot”, in 1 submission",
        "The marks of 2 submissions",
    ]
    assert told[4] == "Submission 1: 16. Report, 11: 4 off: No plot. Style, 5: Nothing taken off."


@on_sqlite
def test_a_deduction_that_staff_remove_or_reword_is_not_offered_again(course, ann, ta):
    def offered():
        with course.database.reading() as session:
            exercise = catalogue.named(session, "lab")
            texts = [each.text for each in deductions.offered(session, exercise)["Report"]]
            return texts, [each.text for each in deductions.stored(session, exercise)]

    lab.mark(course, ta, lab.send(course, ann), "No plot", "No units")
    assert offered() == (["No plot", "No units"], ["No plot", "No units"])
    with course.database.writing() as session:
        deductions.change(session, BY_STAFF, "lab", 1, "No figure", 4)
        deductions.remove(session, BY_STAFF, "lab", 2)
    assert offered() == (["No figure"], ["No figure"])
    with course.database.writing() as session:
        deductions.change(session, BY_STAFF, "lab", 1, "No plot", 3)
    assert offered() == (["No plot"], ["No plot"])


@on_sqlite
def test_a_provisional_grade_is_flagged_or_withheld_in_an_export(course, ann, ta, staff):
    builders.enrol(course, "login,email\nann,ann@example.org\n")
    number, title = lab.send(course, ann), f"{lab.revision().settings.title} [lab]"
    assert (exported(course)[0]["lab"], exported(course)[0]["provisional"]) == ("100", "lab")
    assert exported(course, "moodle")[0][title] == ""
    assert exported(course, "moodle", with_provisional=True)[0][title] == "100"
    assert "Export with the points so far" in staff.get("/staff/grades/moodle.csv").text
    lab.mark(course, ta, number, "No plot", comment="=1+1")
    lab.release(course)
    assert (exported(course)[0]["lab"], exported(course, "moodle")[0][title]) == ("116", "116")
    assert "provisional" not in exported(course)[0]
    with course.database.reading() as session:
        assert releasing.as_csv(session, "lab", NOON).decode().splitlines()[1:] == [
            "ann,,1,Report,11,15,4 off: No plot,ta,yes",
            "ann,,1,Style,5,5,'=1+1,ta,yes",
        ]


@on_sqlite
def test_marked_lines_cannot_be_published_away(course, ann, ta, verifying_here):
    lab.mark(course, ta, lab.send(course, ann))
    with pytest.raises(Refused, match="must keep their names"):
        publishing.publish(course, BY_STAFF, lab.revision(lab.MANUAL.replace("Style", "Looks")))


def test_erasing_a_student_takes_their_marks_and_their_name_in_others(course, ann, ta):
    zed = builders.person(course, "zedekiah")
    lab.mark(course, ta, lab.send(course, zed), comment="For his eyes.")
    shared = {"new_text": "Same as zedekiah", "new_points": 2, "comment": "Ask zedekiah."}
    lab.mark(course, ta, lab.send(course, ann), **shared)
    lab.release(course)
    waiting = [lab.send(course, zed)]
    with course.database.writing() as session:
        assert queue.take_next(session, BY_STAFF, "lab", waiting)
    erasure.erase(course.database, BY_STAFF, zed)
    with course.database.reading() as session:
        tables = Base.metadata.tables.values()
        stored = repr([tuple(row) for table in tables for row in session.execute(select(table))])
    assert "zedekiah" not in stored
    assert "For his eyes" not in stored
    assert grade(course, ann) == (118, False)
