"""What the card alone finds, and that it never changes what a file earns."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gpu import kernels
from tests.support.grading import graded
from worker.exercise.revision import built_in

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        ("c[n] = 1;", "out-of-bounds", "past the end of `c`"),
        ("c[-1] = 1;", "out-of-bounds", "before the start of `c`"),
        ("*(volatile double *)(c + 1) = 1;", "misaligned-access", "misaligned"),
        ("const_cast<float *>(a)[0] = 0;", "input-modified", "is now 0.0"),
        ("assert(n < 0);", "assertion-failed", "assert"),
        ("__trap();", "assertion-failed", "driver"),
    ],
)
def test_a_fault_at_full_size_is_named(station, statement, code, words):
    report = graded("vecadd", kernels.vecadd(statement), station)
    assert report.verdict == "failed"
    assert (report.findings[0].code, report.findings[0].case) == (code, "n=4194304, block=256")
    assert words in report.findings[0].message


def test_a_failed_assertion_has_its_line(station):
    assert graded("vecadd", kernels.vecadd("assert(n < 0);"), station).findings[0].line == 8


def test_poison_shows_an_element_that_was_never_written(station):
    source = kernels.RIGHT.replace("if (i >= n)", "if (i >= n || i == 2000000)")
    (finding,) = graded("vecadd", source, station).findings
    assert finding.code == "output-not-written"
    assert "`c[2000000]`" in finding.message


def test_printf_comes_back_with_its_case(station):
    report = graded("vecadd", kernels.vecadd('printf("n is %d\\n", n);', when="true"), station, simulate=False)
    assert (report.verdict, report.engines) == ("passed", ("gpu",))
    assert [case.printed for case in report.cases] == [f"n is {case.params['n']}\n" for case in report.cases]


def test_a_race_never_reaches_the_card(station):
    revision = next(revision for revision in built_in() if revision.slug == "reduction")
    report = graded(revision, revision.files["mistakes/no-barrier-between-steps.cu"], station)
    assert (report.verdict, report.engines, report.card) == ("failed", ("sim",), None)


@pytest.mark.parametrize("revision", built_in(), ids=lambda revision: revision.slug)
def test_a_file_earns_the_same_with_and_without_a_card(station, revision):
    for name, source in revision.files.items():
        if name.endswith(".cu"):
            assert graded(revision, source, station).score == graded(revision, source).score, name


def test_an_endless_kernel_fails_nobody_who_shares_the_card(station):
    with ThreadPoolExecutor(3) as pool:
        sources = [kernels.ENDLESS, *[kernels.RIGHT] * 8]
        verdicts = [report.verdict for report in pool.map(lambda source: graded("vecadd", source, station), sources)]
    assert verdicts == ["failed"] + ["passed"] * 8
