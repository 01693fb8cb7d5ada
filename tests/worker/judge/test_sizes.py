"""Every case is judged, and no file gains by being too slow for one. The budgets are scaled down."""

import pytest

from tests.support import sizes
from tests.support.grading import compiled, judged
from tests.support.sizes import FULL, LARGE, busy, exercise, kernel, scale_budgets, with_a_stand_in_card
from worker.judge import budgets
from worker.judge.budgets import FinishedCase
from worker.judge.case_results import Note

AT_FULL_SIZE = f"n == {FULL}"
RACE = "__shared__ volatile int last; if ({}) last = i;"
SLOW = busy(40)
FILES = {
    "right": ("", "passed", 100, []),
    "wrong at full size": (f"if ({AT_FULL_SIZE} && i == n - 1) x = 0;", "failed", 48, ["wrong-output"]),
    "wrong at n=1": ("if (n == 1) x = 0;", "failed", 45, ["wrong-output"]),
    "a race at full size": (RACE.format(AT_FULL_SIZE), "failed", 60, ["data-race"]),
    "a race, and wrong at full size": (
        f"{RACE.format('true')} if ({AT_FULL_SIZE}) x = 0;",
        *("failed", 48, ["data-race", "wrong-output"]),
    ),
    "a stray read at full size": (
        f"if ({AT_FULL_SIZE}) x = fmaxf(x, -fabsf(in[i + 1]));",
        "failed",
        48,
        ["out-of-bounds"],
    ),
    "misaligned at full size": (
        f"if ({AT_FULL_SIZE}) {{ float4 v = *(const float4 *)(in + 1); x = fmaxf(x, -v.x - v.y - v.z - v.w); }}",
        *("failed", 48, ["misaligned-access"]),
    ),
    "slow": (SLOW, "passed", 100, []),
    "slow, and wrong at full size": (f"{SLOW} if ({AT_FULL_SIZE}) x = 0;", "failed", 48, ["wrong-output"]),
    "slow, with a stray read at full size": (
        f"{SLOW} if (i == {FULL - 1}) x = fmaxf(x, -fabsf(in[n]));",
        *("failed", 48, ["out-of-bounds"]),
    ),
    "quadratic": (busy("n / 4"), "failed", 48, ["time-limit"]),
    "quadratic until it matters": (busy(f"{AT_FULL_SIZE} ? 0 : n / 4"), "passed", 100, []),
}


def accused_of(report):
    return [finding.code for finding in report.findings if finding.severity == "error"]


@pytest.fixture
def scaled(monkeypatch):
    scale_budgets(monkeypatch, race_check=20, outputs=400, hopeless=1000)


@pytest.mark.slow
@pytest.mark.usefixtures("scaled")
@pytest.mark.parametrize("name", FILES)
def test_a_file_gets_the_same_verdict_and_score_whether_or_not_a_card_follows(monkeypatch, name):
    statement, *expected = FILES[name]
    alone = judged(exercise(), compiled(kernel(statement)))
    with_card = with_a_stand_in_card(monkeypatch, exercise(), kernel(statement))
    for report in (alone, with_card):
        assert [report.verdict, report.score, accused_of(report)] == expected
        assert not report.needs_gpu
    assert [case.note for case in with_card.cases] == [case.note for case in alone.cases]
    if alone.verdict == "passed":
        assert {(case.status, case.engines) for case in with_card.cases} == {("right", ("sim", "gpu"))}


@pytest.mark.usefixtures("scaled")
def test_a_case_too_big_for_the_race_check_says_so():
    report = judged(exercise(), compiled(kernel(SLOW)))
    assert (report.cases[-1].status, report.cases[-1].note) == ("right", Note.NO_RACE_CHECK)


@pytest.mark.usefixtures("scaled")
@pytest.mark.parametrize(("also", "errors"), [("", []), (RACE.format(AT_FULL_SIZE), ["data-race"])])
def test_a_case_that_is_long_only_unoptimised_is_checked_as_optimised(also, errors):
    folded = "int sum = 0; for (int j = 0; j < 200; j++) sum += j; x += sum - 19900;"
    report = judged(exercise(), compiled(kernel(f"{folded} {also}")))
    assert (accused_of(report), report.cases[-1].note) == (errors, Note.CHECKED_AS_OPTIMISED)


@pytest.mark.usefixtures("scaled")
def test_a_file_that_is_wrong_in_a_smaller_case_is_not_run_at_full_size():
    last = judged(exercise(), compiled(kernel(FILES["wrong at n=1"][0]))).cases[-1]
    assert (last.status, last.engines, last.note) == ("skipped", (), Note.OTHERS_FIRST)


@pytest.mark.slow
@pytest.mark.usefixtures("scaled")
def test_work_that_grows_too_fast_never_reaches_a_card(monkeypatch):
    report = with_a_stand_in_card(monkeypatch, exercise(), kernel(FILES["quadratic"][0]))
    assert (report.engines, report.findings[0].title) == (("sim",), "the work grows too fast with the size")


@pytest.mark.parametrize(("also", "engines"), [("", ("sim", "gpu")), ("if (n == 1) x = 0;", ("sim",))])
def test_a_race_that_is_only_a_warning_keeps_a_failed_file_off_the_card(monkeypatch, also, engines):
    revision = exercise(more='[severity]\ndata-race = "warning"\nwarp-race = "warning"')
    report = with_a_stand_in_card(monkeypatch, revision, kernel(f"__shared__ volatile int last; last = i; {also}"))
    assert report.engines == engines


@pytest.mark.parametrize("severity", ["error", "warning"])
def test_a_grid_deadlock_never_reaches_a_card(monkeypatch, severity):
    waits = "if (!threadIdx.x) { atomicAdd(&arrived, 1); while (atomicAdd(&arrived, 0) < gridDim.x) {} }"
    revision = exercise(full=161 * 256, more=f'[severity]\ngrid-deadlock = "{severity}"')
    report = with_a_stand_in_card(monkeypatch, revision, f"__device__ unsigned arrived; {kernel(waits)}")
    assert (report.verdict, report.engines) == ("failed", ("sim",))
    assert (report.findings[0].code, report.findings[0].line) == ("grid-deadlock", 5)


@pytest.mark.parametrize("statement", [SLOW, f"{SLOW} if ({AT_FULL_SIZE}) x = 0;"], ids=["right", "wrong"])
def test_a_case_that_cannot_be_finished_is_neither_a_pass_nor_a_failure(monkeypatch, statement):
    scale_budgets(monkeypatch, race_check=5, outputs=10)
    report = judged(exercise(), compiled(kernel(statement)))
    assert (report.verdict, report.score, report.needs_gpu) == ("needs-review", None, True)
    assert (report.cases[-1].status, report.cases[-1].note) == ("not-run", Note.TOO_MUCH_WORK)


@pytest.mark.parametrize(("also", "verdict"), [("", "passed"), (f"if ({AT_FULL_SIZE}) x = 0;", "failed")])
def test_a_card_judges_what_the_simulator_could_not_finish(monkeypatch, also, verdict):
    scale_budgets(monkeypatch, race_check=5, outputs=10)
    report = with_a_stand_in_card(monkeypatch, exercise(), kernel(f"{SLOW} {also}"))
    assert (report.verdict, report.needs_gpu) == (verdict, False)
    assert (report.cases[-1].engines, report.cases[-1].note) == (("gpu",), Note.CARD_ALONE)


def test_a_failed_file_earns_nothing_for_a_case_that_it_is_too_slow_for(monkeypatch):
    scale_budgets(monkeypatch, race_check=5, outputs=10)
    source = kernel(f"{SLOW} if (n == 1 && !i) const_cast<float *>(in)[0] = 0;")
    for report in (judged(exercise(), compiled(source)), with_a_stand_in_card(monkeypatch, exercise(), source)):
        assert (report.verdict, report.score, report.needs_gpu) == ("failed", 48, False)


def test_a_case_needs_a_card_where_the_solution_is_beyond_the_simulator(monkeypatch):
    scale_budgets(monkeypatch, race_check=10, outputs=10)
    report = judged(exercise(SLOW), compiled(kernel(SLOW)))
    assert (report.verdict, report.score, report.needs_gpu) == ("passed", 100, True)
    assert (report.cases[-1].status, report.cases[-1].note) == ("skipped", "Needs a GPU.")
    assert ("a case that needs a GPU was not run", f"n={FULL}") in [(f.title, f.case) for f in report.findings]


def test_such_a_case_is_judged_where_there_is_a_card(monkeypatch):
    scale_budgets(monkeypatch, race_check=10, outputs=10)
    report = with_a_stand_in_card(monkeypatch, exercise(SLOW), kernel(f"{SLOW} if ({AT_FULL_SIZE}) x = 0;"))
    assert (report.verdict, report.score, report.cases[-1].failed_on) == ("failed", 48, "gpu")


def test_the_solution_is_not_run_for_a_file_that_finishes(monkeypatch):
    monkeypatch.setattr("tests.support.grading.costs_here", lambda _: pytest.fail("The solution was run."))
    assert judged(exercise(), compiled(kernel())).verdict == "passed"


@pytest.mark.parametrize(
    ("small", "large", "may_be_checked"),
    [(0.001, 0.016, True), (0.0012, 0.02, False), (0.3, 0.3, True), (0.1, 1, False)],
    ids=["about the budget", "a quarter past it", "the same at any size", "past it already"],
)
def test_the_smaller_cases_tell_whether_a_check_is_worth_trying(small, large, may_be_checked):
    costs = {1 << 12: int(small * budgets.RACE_CHECK), 1 << 16: int(large * budgets.RACE_CHECK)}
    assert budgets.may_be_checked(costs, lambda: 1 << 22) == may_be_checked


@pytest.mark.usefixtures("scaled")
def test_a_race_is_found_in_code_that_is_slow_in_every_case_but_the_full_one():
    report = judged(exercise(), compiled(kernel(f"{busy(f'{AT_FULL_SIZE} ? 0 : 200')} {RACE.format(AT_FULL_SIZE)}")))
    assert (accused_of(report), report.cases[-1].note) == (["data-race"], Note.CHECKED_AS_OPTIMISED)


def finished(*work, longest=None):
    """Cases on which the solution's work is their size, and which have as many threads."""
    cases = zip((sizes.SMALL[-1], LARGE), work, strict=True)
    return [FinishedCase(size, each, longest or each // size) for size, each in cases]


@pytest.mark.parametrize(
    ("cases", "largest", "is_hopeless"),
    [
        (finished(2**20, 2**24), 2**22, True),
        (finished(2**20, 2**24), 2**18, False),
        (finished(2**32, 2**34), 2**22, False),
        (finished(2**10, 2**16), 2**22, False),
        (finished(2**20, 2**24)[1:], 2**22, False),
        ([], 2**22, False),
        (finished(2**20, 2**24, longest=3000), 2**22, False),
    ],
    ids=["quadratic", "a card could", "slow but linear", "near the solution", "one case", "none", "only contention"],
)
def test_only_steep_growth_far_past_a_card_is_hopeless(cases, largest, is_hopeless):
    assert budgets.outgrows(cases, largest, 10**13) == is_hopeless
