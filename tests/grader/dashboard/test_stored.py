"""Whatever is done to a course, the stored figures and any other copy of grades equal those worked out afresh."""

import random
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, nullcontext

import hypothesis
import pytest
from hypothesis import strategies as st
from sqlalchemy import select

from grader.changes import feed
from grader.changes.models import Reader
from grader.course import open_course
from grader.dashboard.models import ListEntry, StoredSummary, StoredTally
from grader.dashboard.refresh import keeping_up, refresh
from grader.roster.erasure import erase
from tests.support import builders, course_actions, large_class
from tests.support.builders import NOON
from tests.support.course_actions import NAMES, Actions
from tests.support.figures import GradeCopy, assert_figures_are_right
from tests.support.servers import eventually
from tests.support.snapshots import snapshot

# Without work that has a result, most of the others would find nothing to act on.
WEIGHTED = [*["submit_and_finish"] * 8, "set_team", "form_team", "submit_to_be_marked", "mark", *NAMES]


@pytest.fixture
def small_course(settings, monkeypatch):
    """Gives a function that puts it back as new. Its class takes several batches."""
    monkeypatch.setattr(feed, "BATCH_SIZE", 2)
    with open_course(settings) as course:
        course_actions.prepare(course)
        refresh(course.database)
    with snapshot(settings) as restore, closing(course.database):

        def as_new():
            course.database.close()
            restore()
            return course

        yield as_new


@pytest.mark.slow
@pytest.mark.parametrize(("examples", "length"), [(2, 12), pytest.param(25, 40, marks=pytest.mark.exhaustive)])
def test_after_any_sequence_of_actions(small_course, examples, length):
    # A change that is missed shows only until the same student is worked out again, so most steps are checked.
    steps = st.lists(
        st.tuples(st.sampled_from(WEIGHTED), st.sampled_from((True, True, False))), min_size=length, max_size=length
    )

    # Shrinking would take many minutes. A failure lists its steps and choices.
    @hypothesis.settings(max_examples=examples, derandomize=examples == 2, phases=[hypothesis.Phase.generate])
    @hypothesis.given(steps, st.data())
    def check(steps, data):
        course = small_course()
        actions, copy = Actions(course, lambda some: some[data.draw(st.integers(0, len(some) - 1))]), GradeCopy(course)
        copy.follow(NOON)
        for name, is_checked in steps:
            if actions.attempt(name) and is_checked:
                assert_figures_are_right(course, actions.now)
                copy.assert_is_right(actions.now)
        assert_figures_are_right(course, actions.now)
        copy.assert_is_right(actions.now)

    check()


@pytest.mark.exhaustive
def test_after_every_kind_of_action_has_taken_effect(small_course):
    """The property above says nothing of an action that is always refused. Here each is tried until it is not."""
    course, chance = small_course(), random.Random(1)
    actions, copy = Actions(course, chance.choice), GradeCopy(course)
    opening = [
        *("form_team", "leave_team", "set_team", "submit_to_be_marked", "finish_timing", "mark", "release_marks"),
        *("change_deduction", "regrade", "apply_regrade", "undo_regrade", "submit_to_be_decided", "decide", "regrade"),
        *("discard_regrade", "override", "remove_override", "take_out_of_team", "extend"),
    ]
    refused = []
    for name in (*opening, *(each for each in NAMES if each not in opening)):
        if not any(actions.attempt(name) for _ in range(50)):
            refused.append(name)
        assert_figures_are_right(course, actions.now)
        copy.assert_is_right(actions.now)
    assert refused == []


@pytest.mark.exhaustive
def test_while_others_write_and_read(small_course, monkeypatch):
    course, steps = small_course(), 60
    copy = GradeCopy(course)
    monkeypatch.setattr("grader.dashboard.refresh._at_work", _NoLocks())

    def write(seed):
        chance = random.Random(seed)
        actions = Actions(course, chance.choice)
        return sum(map(actions.attempt, chance.choices(WEIGHTED, k=steps)))

    def read(follow):
        while not all(each.done() for each in writers):
            follow()
            wait(writers, timeout=0.05)

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, seed) for seed in range(3)]
        followers = [lambda: refresh(course.database)] * 2 + [lambda: copy.follow(NOON)]
        for reader in [pool.submit(read, each) for each in followers]:
            reader.result()
    assert sum(each.result() for each in writers) > steps
    assert_figures_are_right(course, NOON)
    copy.assert_is_right(NOON)


class _NoLocks:
    """So that threads meet in the database, as processes do."""

    def __getitem__(self, _):
        return nullcontext()


def test_a_server_stores_every_courses_figures_before_anybody_looks(course, ann):
    other = large_class.another_course(course.installation, "other")
    builders.graded(other, builders.person(other, "bob"), builders.scoring(30))
    everything = course.installation.database

    def behind():
        with everything.reading() as session:
            return feed.courses_behind(session, Reader.FIGURES)

    assert sorted(behind()) == [course.id, other.id]
    with keeping_up(everything):
        eventually(lambda: not behind(), "the figures")
    for each, points in ((course, {}), (other, {30: 1})):
        with each.database.reading() as session:
            assert session.scalar(select(StoredTally.content).filter_by(exercise="add")).points == points


def test_an_erased_students_figures_go_with_them(course, ann):
    builders.graded(course, ann, builders.failing_report())
    refresh(course.database)
    erase(course.database, builders.BY_STAFF, ann)
    with course.database.reading() as session:
        assert [session.scalars(select(each)).all() for each in (StoredSummary, ListEntry, StoredTally)] == [[], [], []]
