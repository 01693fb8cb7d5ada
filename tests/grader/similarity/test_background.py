"""A check as background work: its leases, and real workers."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from grader.accounts.models import Role
from grader.delivery.leases import LEASE
from grader.delivery.similarity import MAX_TRIES, SimilarityChecks
from grader.exercises import catalogue
from grader.roster.erasure import erase
from grader.similarity import checks, finishing
from grader.similarity.comparison import Comparison
from grader.similarity.models import Stage, StoredPair
from grader.similarity.results import Results
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON
from tests.support.servers import eventually
from tests.support.similarity import COPY, HONEST, ORIGINAL, SLUG, answer, carry_out, read_all, start
from worker.model.fingerprint import Fingerprint
from worker.queue.messages import Fingerprinted, Started

LATER = NOON + LEASE + timedelta(seconds=1)


def carrier_of(course):
    carrier = SimilarityChecks(course.installation.database)
    carrier.step([], NOON)
    return carrier


def progress(course):
    with course.database.reading() as session:
        return checks.progress(session)[SLUG]


def shown(course, viewer):
    with course.database.reading() as session:
        results = Results(session, viewer, catalogue.named(session, SLUG))
        flagged = [(pair.a.name, pair.b.name) for pair in results.pairs if pair.flagged]
        return flagged, results.failures, [each.is_compiled for each in results.submissions]


def test_a_restart_keeps_what_was_read_and_takes_up_the_rest(course, ta, bob):
    start(course, ta)
    first, *lost = carrier_of(course).claim(3, NOON)
    carrier = carrier_of(course)
    carrier.record([answer(first)], NOON)
    assert (progress(course).done, progress(course).total) == (1, 8)
    assert len(carrier.claim(100, NOON)) == 5
    assert [each.lease for each in carrier.claim(2, LATER)] == [each.lease for each in lost]


def test_our_failure_is_tried_again_then_shown_and_tried_once_more_in_the_next_run(course, ta, bob):
    start(course, ta)
    carrier, failed = carrier_of(course), Fingerprint(failure="The disk is full.", is_our_failure=True)
    for _ in range(MAX_TRIES):
        assert progress(course).done == 0
        lease = carrier.claim(1, NOON)[0].lease
        carrier.record([Started(lease=lease), Fingerprinted(lease=lease, fingerprint=failed)], NOON)
    carry_out(course)
    assert [(side.name, cause) for side, cause in shown(course, ta)[1]] == [("the starter", "The disk is full.")]
    start(course, ta)
    assert carry_out(course) == 1
    assert shown(course, ta)[1] == []


@pytest.mark.parametrize("meanwhile", ["erased", "started again"])
def test_what_happens_during_the_comparison_is_not_overwritten(course, ta, bob, monkeypatch, meanwhile):
    def comparing(*arguments):
        erase(course.database, BY_STAFF, bob) if meanwhile == "erased" else start(course, ta)
        return Comparison(*arguments)

    start(course, ta)
    monkeypatch.setattr(finishing, "Comparison", comparing)
    carry_out(course)
    assert progress(course).stage is (Stage.DONE if meanwhile == "erased" else Stage.READING)
    with course.database.reading() as session:
        assert session.scalars(select(StoredPair).filter_by(flagged=True)).all() == []


@pytest.mark.slow
@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_comparison_that_was_cut_short_is_made_at_the_next_start(course, ta, bob):
    start(course, ta)
    read_all(course)
    carrier_of(course).close()
    assert progress(course).stage is Stage.COMPARING
    carrier = carrier_of(course)
    eventually(lambda: progress(course).stage is Stage.DONE, "the comparison", seconds=240)
    carrier.close()
    assert shown(course, ta)[0] == [("ann", "bob")]


@pytest.mark.exhaustive
@pytest.mark.parametrize("transport", ["local", "celery"])
def test_real_workers_carry_a_check_out_across_a_kill(stack, transport):
    ta = stack.add_person("ta", Role.TA)
    with stack.course() as course:
        for login, text in {"ann": ORIGINAL, "bob": COPY.replace(";", "", 1), "cy": HONEST[0]}.items():
            builders.graded(course, builders.person(course, login), builders.report(), text.encode(), slug=SLUG)
        start(course, ta)
        if transport == "celery":
            stack.start_redis()
            stack.start_worker()
            stack.env["WARPGRADE_NVCC"] = "/dev/null/nvcc"  # Only the worker can build.
        begin = stack.start_recorder if transport == "celery" else stack.start_portal
        first = begin()
        eventually(lambda: progress(course).done, "a fingerprint", seconds=400)
        first.stop(9)
        begin()
        eventually(lambda: progress(course).stage is Stage.DONE, "the check", seconds=400)
        assert shown(course, ta) == ([("ann", "bob")], [], [True, False, True])
