import re

import pytest

from grader.authoring.mutants import barriers_dropped
from tests.support.corpus import accusations, samples
from tests.support.grading import SEEDS, compiled, graded, judged
from tests.support.host_code import built
from worker.exercise.revision import built_in, find

pytestmark = pytest.mark.slow

SYNCHRONISATION = {"data-race", "warp-race", "warp-mask", "order-dependent", "uninitialized-read"}
LONGEST = {"vecadd/block-work-queue", "vecadd-host/flag-never-clears", "scan-host/blocks-chained-by-ticket"}
MAIN_EXERCISES = {"add", "vecadd", "reduction", "sync-correctness", "vecadd-host", "reduction-host", "scan-host"}
CHOSEN = {
    "fast-math/padding-through-logf",
    "matmul/column-before-the-first",
    "matmul/one-barrier-two-findings",
    "stream-pipeline/registered-and-a-stream-for-each-stage",
}
"""Of the other exercises' files."""


def is_for_every_change(sample):
    return str(sample) in CHOSEN or (sample.exercise in MAIN_EXERCISES and str(sample) not in LONGEST)


def labelled_samples():
    """For every change, the first kernel and the first host code with each label, and a clean file of each exercise.

    Of those, `make quick` has the first kernel for each error. One that only draws a warning goes on to full size.
    """
    seen, findings = set(), set()
    for sample in samples():
        label = (sample.exercise.endswith("-host"), sample.verdict, frozenset(sample.codes) or sample.exercise)
        marks = [pytest.mark.exhaustive] if label in seen or not is_for_every_change(sample) else []
        is_quick = not sample.has_host_code and sample.verdict != "passed"
        if not marks and is_quick and sample.codes and findings.isdisjoint(sample.codes):
            marks = [pytest.mark.quick]
            findings |= sample.codes
        yield pytest.param(sample, id=str(sample), marks=marks)
        if sample.exercise in MAIN_EXERCISES:
            seen.add(label)


def flipped_samples():
    """Only a hand-over can depend on the schedule, so the faulty ones run for every change."""
    for sample in samples():
        if sample.verdict != "compile-error":
            is_faulty_hand_over = "__threadfence" in sample.source and sample.codes
            marks = () if is_faulty_hand_over and sample.exercise in MAIN_EXERCISES else pytest.mark.exhaustive
            yield pytest.param(sample, id=str(sample), marks=marks)


def mutants():
    for revision in built_in():
        marks = [pytest.mark.exhaustive] * (revision.slug not in MAIN_EXERCISES)
        for mutant in barriers_dropped(revision.solution):
            yield pytest.param(revision.slug, mutant, True, id=f"{revision.slug}/solution:{mutant.line}", marks=marks)
    for sample in samples():
        for mutant in barriers_dropped(sample.source) if sample.verdict == "passed" else ():
            is_needed = mutant.line not in sample.spare_barriers
            yield pytest.param(
                sample.exercise, mutant, is_needed, id=f"{sample}:{mutant.line}", marks=pytest.mark.exhaustive
            )


@pytest.mark.parametrize("sample", list(labelled_samples()))
def test_a_submission_gets_its_labelled_verdict_with_the_root_cause_first(sample):
    sample.check(graded(sample.exercise, sample.source))


@pytest.mark.seeds
@pytest.mark.parametrize("sample", samples(), ids=str)
def test_a_verdict_does_not_depend_on_the_seed(sample):
    for seed in SEEDS:
        sample.check(graded(sample.exercise, sample.source, seed=seed))


@pytest.mark.parametrize("sample", list(flipped_samples()))
def test_reversing_the_order_of_warps_and_blocks_changes_no_verdict(sample):
    with built(find(sample.exercise), sample.source) as judge:
        sample.check(judge(flipped=True))


@pytest.mark.parametrize(("exercise", "mutant", "is_needed"), list(mutants()))
def test_deleting_a_barrier_is_caught_exactly_when_it_is_needed(exercise, mutant, is_needed):
    report = graded(exercise, mutant.source)
    assert report.verdict == ("failed" if is_needed else "passed")
    if is_needed:
        assert accusations(report)[0].code in SYNCHRONISATION


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "sample",
    [
        s
        for s in samples()
        if re.search(r"#include <(cub/|cuda|cooperative_groups)", s.source)
        and s.verdict == "passed"
        and not s.has_host_code
    ],
    ids=str,
)
def test_the_libraries_pass_with_their_code_for_compute_80(sample):
    sample.check(judged(sample.exercise, compiled(sample.source, "compute_80")))
