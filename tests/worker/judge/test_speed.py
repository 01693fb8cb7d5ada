"""Points for speed. The card is simulated, so every time here is exact; `tests/gpu/` has the real one."""

import tomllib

import pytest
from pydantic import ValidationError

from tests.support import speed
from tests.support.grading import graded
from tests.support.simulated_card import timing_runner
from worker.exercise.rubric import Rubric
from worker.judge.speed import without_names, write_timing
from worker.model.timing import Compared, KernelFacts, Measured

SUM = speed.with_speed("reduction-host", "{ n = 4099 }", solution=speed.HONEST)
POSITION = SUM.settings.cases.index(SUM.settings.timed_case)


def measured(milliseconds, **more):
    return Measured(milliseconds=(milliseconds,), bytes_moved=1, copy_gb_per_second=1, kernels=(), **more)


def scored(compared):
    return write_timing(SUM.settings, "Test", {POSITION: compared} if compared else {}).speeds[0]


@pytest.mark.parametrize(("time", "points"), [(0.1, 7), (1.2, 7), (1.2004, 7), (1.201, 4), (2, 4), (2.001, 0)])
def test_points_follow_the_ratio_as_it_is_shown(time, points):
    assert scored(Compared(own=measured(time * 3), reference=measured(3))).points == points


def test_the_detail_names_the_next_step():
    detail = scored(Compared(own=measured(3), reference=measured(1))).detail
    assert detail == "3.000 times the solution's time; at most 2 earns 4"


@pytest.mark.parametrize(
    ("own", "reference", "ratio"),
    [
        ({"host_milliseconds": 140}, {"host_milliseconds": 99}, 1),
        ({"host_milliseconds": 243.75}, {"host_milliseconds": 99}, 2),
        ({"host_milliseconds": 120, "launches": 400}, {}, 1),
        ({"host_milliseconds": 0}, {"host_milliseconds": 99}, 1),
        ({"transferred_bytes": 32_000_000}, {"transferred_bytes": 16_000_000}, 1.5),
        ({"transferred_bytes": 0}, {"transferred_bytes": 16_000_000}, 1),
    ],
)
def test_the_host_counts_only_beyond_the_solution(own, reference, ratio):
    assert scored(Compared(own=measured(1, **own), reference=measured(1, **reference))).ratio == ratio


@pytest.mark.parametrize(
    ("compared", "points"),
    [
        (None, None),
        (Compared(note="The exercise's own solution is too slow to time."), None),
        (Compared(note="Too slow.", failure="slow", at_least=1.9), None),
        (Compared(note="Too slow.", failure="slow", at_least=2.1), 0),
        (Compared(note="Wrong.", failure="wrong"), 0),
    ],
)
def test_only_the_submissions_own_failure_is_a_zero(compared, points):
    assert scored(compared).points == points


def test_a_private_files_kernel_is_not_named():
    kernels = [KernelFacts(name=name, registers=1, shared_bytes=0, occupancy=1) for name in ("mine", "secret")]
    both = measured(1).model_copy(update={"kernels": kernels})
    timing = write_timing(SUM.settings, "Test", {POSITION: Compared(own=both, reference=both)})
    shown = without_names(timing, ["__global__ void secret() {} // determined"])
    assert shown.rows()[-1] == ("Kernels", "mine, the exercise's", "mine, the exercise's")


def test_a_hidden_case_shows_its_ratio_and_no_figures():
    settings = speed.with_speed("reduction-host", "{ n = 1000 }").settings
    times = {settings.cases.index(settings.timed_case): Compared(own=measured(1), reference=measured(1))}
    timing = write_timing(settings, "Test", times)
    assert (timing.case, timing.rows(), timing.speeds[0].ratio) == ("hidden case 2", [], 1)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("speed = [{name='S', case={}, points=[[1.2, 4], [2, 7]]}]", "more for less time"),
        ("speed = [{name='S', case={}, points=[[0, 4]]}]", "greater than 0"),
        ("speed = [{name='S', case={}}]", "needs `points`"),
        ("manual = [{name='R', points=5}, {name='R', points=3}]", "two lines are called 'R'"),
        ("manual = [{name='R', points=5, file='report.html'}]", ".pdf, .txt or .md"),
        ("manual = [{name='R', points=5, file='../report.pdf'}]", "no folder"),
        ("manual = [{name='R', points=5, deductions={'No plot'=6}}]", "more than the line is worth"),
    ],
)
def test_a_rubric_that_cannot_be_meant_is_refused(lines, words):
    with pytest.raises(ValidationError, match=words):
        Rubric.model_validate(tomllib.loads(lines))


@pytest.mark.parametrize(
    "deductions", ["{'No plot'=2}", "[['No plot', 2]]", "[[2, 'No plot']]", "[{text='No plot', points=2}]"]
)
def test_deductions_may_be_a_table_or_a_list(deductions):
    (line,) = Rubric.model_validate(tomllib.loads(f"manual = [{{name='R', points=5, deductions={deductions}}}]")).manual
    assert [(each.text, each.points) for each in line.deductions] == [("No plot", 2)]


def test_a_speed_line_must_name_a_case():
    with pytest.raises(Exception, match="the speed line 'Speed' must name the params of a case"):
        speed.with_speed("reduction-host", "{ n = 5 }")


@pytest.mark.slow
def test_a_pass_is_provisional_until_it_is_timed():
    revision = speed.with_speed("add", "{ signs = '++' }")
    report = graded(revision, revision.solution)
    assert (report.score, report.max_score, report.provisional, report.has_lost_no_points) == (100, 107, True, True)
    position = revision.settings.cases.index(revision.settings.timed_case)
    slow = write_timing(revision.settings, "Test", {position: Compared(own=measured(2), reference=measured(1))})
    timed = report.with_timing(slow)
    assert (timed.score, timed.provisional, timed.has_lost_no_points) == (104, False, False)
    failed = report.with_timing(write_timing(revision.settings, "Test", {}))
    assert (failed.score, failed.provisional) == (100, True)


@pytest.mark.slow
def test_a_file_that_fails_waits_for_no_timing():
    revision = speed.with_speed("add", "{ signs = '++' }")
    report = graded(revision, revision.starter)
    assert (report.provisional, report.rubric[-1].detail) == (False, "Needs a pass")


def timed(monkeypatch, source, revision=SUM):
    with timing_runner(monkeypatch) as (runner, card):
        return runner.time_on_card(speed.job_for(revision, source)), card


@pytest.mark.exhaustive
@pytest.mark.slow
def test_the_two_take_turns_and_a_side_stream_counts(monkeypatch):
    timing, card = timed(monkeypatch, speed.SIDE_STREAM)
    assert card.loaded == [1, 0, *[0, 1] * 15]
    assert (timing.speeds[0].ratio, timing.speeds[0].points) == (1, 7)
    assert timing.own.transferred_bytes == 0


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("source", "least", "most"),
    [("TWICE", 2, 2.01), ("REMEMBERS_ON_HOST", 1, 1.01), ("REMEMBERS_ON_CARD", 1, 1.2), ("BUSY_HOST", 2, 1e9)],
)
def test_no_trick_gains(monkeypatch, source, least, most):
    timing, _ = timed(monkeypatch, getattr(speed, source))
    assert least <= timing.speeds[0].ratio <= most


@pytest.mark.exhaustive
def test_copies_and_memsets_are_the_cards_work(monkeypatch):
    timing, _ = timed(monkeypatch, speed.COPIES_FIRST)
    assert timing.own.median - timing.reference.median == pytest.approx(3 * 4 * 4099 / 1e6)


@pytest.mark.exhaustive
def test_what_host_code_fetches_is_counted(monkeypatch):
    timing, _ = timed(monkeypatch, speed.MOSTLY_ON_HOST)
    assert timing.own.transferred_bytes == 4 * (4099 - 513)


@pytest.mark.exhaustive
def test_a_call_that_the_grader_stands_in_for_leaves_the_points_open(monkeypatch):
    draws = "{ curandGenerator_t made; curandCreateGenerator(&made, CURAND_RNG_PSEUDO_DEFAULT); add(in, out, n); }"
    source = "#include <curand.h>\n" + speed.HONEST.replace("\nadd(in, out, n);", draws)
    (line,) = timed(monkeypatch, source)[0].speeds
    assert (line.is_pending, "cannot time them" in line.detail) == (True, True)


@pytest.mark.exhaustive
def test_a_wrong_output_in_a_timed_run_earns_nothing(monkeypatch):
    timing, card = timed(monkeypatch, speed.SKIPS_HALF)
    assert [number % 2 for number in card.loaded] == [1, 0, 1, 0]
    assert (timing.speeds[0].points, timing.speeds[0].ratio, timing.own) == (0, None, None)


@pytest.mark.exhaustive
def test_every_run_of_a_program_counts(monkeypatch):
    timing, _ = timed(monkeypatch, speed.TWICE, speed.program(4099))
    assert (timing.own.launches, timing.reference.launches) == (4, 2)
    assert timing.speeds[0].ratio == pytest.approx(2, abs=0.01)
