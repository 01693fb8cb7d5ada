"""What the card alone finds, and that it never changes what a file earns."""

import os
import signal

import pytest

from grader.pool import grade_all
from tests.gpu import kernels
from tests.support import sizes
from tests.support.corpus import samples
from tests.support.grading import graded
from tests.support.servers import eventually
from tests.support.stack import descendants, is_running
from worker.exercise.revision import built_in, find
from worker.model.source import SourceTree
from worker.service.job import Job
from worker.service.job_runner import JobRunner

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
def test_a_fault_at_full_size_is_named(environment, statement, code, words):
    report = graded("vecadd", kernels.vecadd(statement), environment)
    assert report.verdict == "failed"
    assert (report.findings[0].code, report.findings[0].case) == (code, "n=4194304, block=256")
    assert words in report.findings[0].message


def test_a_failed_assertion_has_its_line(environment):
    assert graded("vecadd", kernels.vecadd("assert(n < 0);"), environment).findings[0].line == 8


def test_poison_shows_an_element_that_was_never_written(environment):
    source = kernels.RIGHT.replace("if (i >= n)", "if (i >= n || i == 2000000)")
    (finding,) = graded("vecadd", source, environment, simulate=False).findings
    assert finding.code == "output-not-written"
    assert "`c[2000000]`" in finding.message


def test_printf_comes_back_with_its_case(environment):
    report = graded("vecadd", kernels.vecadd('printf("n is %d\\n", n);', when="true"), environment, simulate=False)
    assert (report.verdict, report.engines) == ("passed", ("gpu",))
    assert [case.printed for case in report.cases] == [f"n is {case.params['n']}\n" for case in report.cases]


def test_a_race_never_reaches_the_card(environment):
    revision = next(revision for revision in built_in() if revision.slug == "reduction")
    report = graded(revision, revision.files["mistakes/no-barrier-between-steps.cu"], environment)
    assert (report.verdict, report.engines, report.card) == ("failed", ("sim",), None)


@pytest.mark.parametrize("revision", built_in(), ids=lambda revision: revision.slug)
def test_a_file_earns_the_same_with_and_without_a_card(environment, revision):
    for name, source in revision.files.items():
        if name.endswith(".cu"):
            assert graded(revision, source, environment).score == graded(revision, source).score, name


@pytest.mark.parametrize("sample", samples(), ids=str)
def test_the_corpus_gets_the_same_verdicts_and_scores_with_and_without_a_card(environment, sample):
    with_card, without = graded(sample.exercise, sample.source, environment), graded(sample.exercise, sample.source)
    assert (with_card.verdict, with_card.score) == (without.verdict, without.score), with_card.findings
    assert "gpu" in with_card.engines or sample.verdict != "passed"
    sample.check(with_card)
    sample.check(without)


def test_a_case_that_is_beyond_the_simulator_is_judged_on_the_card(environment):
    revision = sizes.beyond_the_simulator()
    wrong = graded(
        revision, revision.solution.replace("return;", f"return; if (n == {sizes.FULL}) x = 0;"), environment
    )
    assert graded(revision, revision.solution, environment).cases[-1].status == "right"
    assert (wrong.verdict, wrong.cases[-1].engines) == ("failed", ("gpu",))


def test_an_endless_kernel_fails_nobody_who_shares_the_card(environment):
    jobs = [
        Job(sources=SourceTree.of(s.encode()), revision=find("vecadd"), seed=1)
        for s in (kernels.ENDLESS, *[kernels.RIGHT] * 8)
    ]
    reports = {id(job): report for job, report in grade_all(jobs, environment, simulate=True, processes=3)}
    verdicts = [reports[id(job)].verdict for job in jobs]
    assert verdicts == ["failed"] + ["passed"] * 8


@pytest.mark.parametrize(
    "body",
    ["int unused; *c = *a + *b;", "*c = *a + ;", "__shared__ int big[20000]; big[*a & 1] = *b; *c = big[*b & 1];"],
    ids=["warning", "syntax", "ptxas"],
)
def test_the_compiler_says_the_same_with_and_without_a_card(environment, body):
    source = f"__global__ void add(int *a, int *b, int *c)\n{{\n{body}\n}}"
    assert graded("add", source, environment).findings == graded("add", source).findings != ()


def test_a_runner_waits_until_a_file_reaches_it_and_meets_only_that_one(environment):
    revision = find("add")
    right, stray = revision.solution, "__global__ void add(int *a, int *b, int *c) { c[1] = 0; }"
    with JobRunner(environment) as job_runner:

        def grade(source):
            return job_runner.grade(Job(sources=SourceTree.of(source.encode()), revision=revision, seed=1)).engines

        def runners():
            return [pid for pid in descendants(job_runner._compiler.pycuda._process.pid) if is_running(pid)]

        assert grade(stray) == ("sim",)
        (waiting,) = runners()
        assert (grade(stray), runners()) == (("sim",), [waiting])
        assert grade(right) == ("sim", "gpu")
        eventually(lambda: not runners(), "the runner to end")

        grade(stray)
        os.kill(*runners(), signal.SIGKILL)
        eventually(lambda: not runners(), "the runner to end")
        assert grade(right) == ("sim", "gpu")
