from grader.delivery import leases
from grader.submissions import history
from tests.support import builders
from tests.support.builders import NOON
from worker.queue.messages import Done


def send(course, count, name):
    """Each from another student. Returns the students, and the submissions' numbers, which are their runs' too."""
    students = [builders.person(course, f"{name}{n}") for n in range(count)]
    return students, [builders.submission(course, each) for each in students]


def claim(course, limit):
    return [each.lease for each in leases.claim(course.installation.database, limit, NOON)]


def finish(course, lease):
    leases.record(course.installation.database, [Done(lease=lease, report=builders.report())], NOON)


def test_one_slot_serves_the_courses_in_turn_however_long_ones_line_is(course, other):
    (_, rush), (_, few) = send(course, 5, "a"), send(other, 2, "b")
    served = []
    while claimed := claim(course, 1):
        finish(course, claimed[0])
        served.append(claimed[0].run)
    assert served == [rush[0], few[0], rush[1], few[1], *rush[2:]]


def test_a_course_with_slow_jobs_gets_no_more_than_its_share_of_slots(course, other):
    (_, slow), (_, quick) = send(course, 4, "a"), send(other, 4, "b")
    first = claim(course, 4)
    assert [each.run for each in first] == [slow[0], quick[0], slow[1], quick[1]]
    finish(course, first[1])
    finish(course, first[3])
    assert [each.run for each in claim(course, 2)] == quick[2:]


def test_a_regrade_waits_for_another_courses_deadline(course, other):
    for n in range(3):
        builders.graded(course, builders.person(course, f"a{n}"), builders.scoring(10))
    builders.regraded(course)
    send(other, 3, "b")
    kinds = [builders.stored_run(course.installation, each.run).kind for each in claim(course, 6)]
    assert kinds == ["live"] * 3 + ["regrade"] * 3


def test_a_place_in_the_queue_counts_the_other_courses_turns(course, other):
    send(course, 5, "a")
    students, numbers = send(other, 2, "b")
    with other.database.reading() as session:
        places = [history.place(session, student, number) for student, number in zip(students, numbers, strict=True)]
    assert places == [1, 3]
