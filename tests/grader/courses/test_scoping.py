"""A course's sessions, and the work that serves every course."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, exists, func, insert, select, union, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import aliased

from grader import leaderboards
from grader.audit import StoredAuditEntry
from grader.delivery import leases, timings
from grader.exercises import catalogue
from grader.exercises.models import Exercise, StoredRevision
from grader.storage.scoping import ALL_COURSES, in_course
from tests.support import builders, lab
from tests.support.builders import NOON, person
from worker.queue.messages import Done


def test_each_shape_of_statement_sees_one_course(course, other):
    ids = select(Exercise.id)
    for own in (course, other, course):  # A compiled statement is cached, and its course must not be.
        with own.database.writing() as session:
            everyones = session.execute(select(Exercise.id, Exercise.course_id), execution_options=ALL_COURSES).all()
            mine = {number for number, course_id in everyones if course_id == own.id}
            foreign = next(number for number, course_id in everyones if course_id != own.id)
            for query in (
                ids,
                select(aliased(Exercise).id),
                select(ids.subquery()),
                select(ids.cte()),
                union(ids, ids),
                select(Exercise.__table__.c.id),
                ids.select_from(StoredRevision).join(Exercise),
                update(Exercise).values(seed=1).returning(Exercise.id),
            ):
                assert set(session.scalars(query)) == mine, query
            for count in (
                select(func.count()).where(Exercise.id > 0),
                select(func.count()).where((Exercise.id > 0) & (Exercise.slug != "")),
                select(func.count().filter(Exercise.id > 0)),
            ):
                assert session.scalar(count) == len(mine), count
            assert session.scalar(select(func.count()).select_from(Exercise)) == len(mine)
            assert not session.scalar(select(exists().where(Exercise.id == foreign)))
            assert session.get(Exercise, foreign) is None
            assert session.execute(delete(Exercise).filter_by(id=foreign)).rowcount == 0


def test_a_new_row_gets_the_sessions_course_and_is_refused_without_one(course, other):
    row = {"at": NOON, "by": "x", "what": "y", "detail": ""}
    with other.database.writing() as session:
        session.execute(insert(StoredAuditEntry), [row])
        with in_course(session, course.id):
            session.add(StoredAuditEntry(**row))
        session.add(StoredAuditEntry(**row))
    with course.installation.database.reading() as session:
        query = select(StoredAuditEntry.course_id).filter_by(by="x").order_by(StoredAuditEntry.id)
        assert session.scalars(query).all() == [other.id, course.id, other.id]
    with pytest.raises(IntegrityError), course.installation.database.writing() as session:
        session.add(StoredAuditEntry(**row))


def test_one_queue_grades_each_course_by_its_own_exercise_and_times_its_leaders(course, other):
    everything, students = course.installation.database, {}
    for each in (course, other):
        lab.publish(each, lab.SPEED, **{"statement.md": f"For {each.slug}."})
        builders.exercise_rules(each, "lab", due=NOON)
        students[each] = person(each, "ann")
        builders.submission(each, students[each], slug="lab")
    deliveries = leases.claim(everything, 9, NOON)
    assert sorted(each.job.revision.statement for each in deliveries) == ["For main.", "For other."]
    leases.record(everything, [Done(lease=each.lease, report=lab.report(course)) for each in deliveries], NOON)
    lab.time_next(course, 1.1)
    lab.time_next(other, 1.5)
    assert [builders.grade(each, student, "lab").points for each, student in students.items()] == [110, 104]
    timings.LeaderWatch(everything).step(NOON + timedelta(days=1))
    for each, ratio in ((course, 0.5), (other, 0.7)):
        assert lab.time_next(each, ratio).final
        with each.database.reading() as session:
            (entry,) = leaderboards.boards(session, catalogue.named(session, "lab"))["Speed"]
        assert entry.ratio == ratio
