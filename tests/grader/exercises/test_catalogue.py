from grader.delivery import leases
from grader.exercises import catalogue
from tests.support.builders import NOON, submission
from worker.exercise.revision import Revision, find


def test_a_new_revision_grades_new_work_only_and_keeps_the_seed(course, ann):
    old = find("add")
    new = Revision(slug="add", files=old.files | {"statement.md": "Add them."})
    submission(course, ann)
    for _ in range(2):
        with course.database.writing() as session:
            catalogue.publish(session, new, NOON)
    submission(course, ann)
    before, after = (delivery.job for delivery in leases.claim(course.database, 5, NOON))
    assert (before.revision.hash, after.revision.hash) == (old.hash, new.hash)
    assert before.seed == after.seed
