"""The whole path on a card: the portal, Redis, a Celery worker with one slot, and PyCUDA."""

import pytest

from grader.accounts.models import Role
from tests.gpu import kernels
from tests.support.corpus import samples
from tests.support.handins import RIGHT, SCALE, UNGUARDED, project, publish, scale_exercise, zipped

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("sample", [sample for sample in samples() if sample.verdict == "passed"], ids=str)
def test_a_correct_submission_passes_every_case_on_the_card(celery_stack, environment, sample):
    report = celery_stack.grade(sample.exercise, sample.source)
    sample.check(report)
    assert report.card == environment.card.name
    assert [(case.status, "gpu" in case.engines) for case in report.cases] == [("right", True)] * len(report.cases)


@pytest.mark.parametrize(
    ("source", "code", "status"),
    [
        (kernels.WRONG, "wrong-output", "wrong"),
        (kernels.FAULTING, "out-of-bounds", "stopped"),
        (kernels.ENDLESS, "time-limit", "stopped"),
    ],
    ids=["wrong", "faulting", "endless"],
)
def test_a_bad_kernel_gets_its_report_and_the_job_behind_it_still_runs(celery_stack, source, code, status):
    token = celery_stack.new_token()
    first, second = (celery_stack.submit("vecadd", each, token) for each in (source, kernels.RIGHT))

    bad = celery_stack.report(first, token)
    assert (bad.verdict, [finding.code for finding in bad.findings]) == ("failed", [code])
    assert [case.status for case in bad.cases] == ["right"] * 12 + [status]
    assert (bad.cases[-1].engines, bad.cases[-1].failed_on) == (("sim", "gpu"), "gpu")

    good = celery_stack.report(second, token)
    assert (good.verdict, good.score, good.engines) == ("passed", 100, ("sim", "gpu"))


def test_a_program_exercise_goes_from_the_portals_form_to_the_card_and_back(celery_stack, environment):
    with celery_stack.course() as course:
        publish(course, scale_exercise())
    token = celery_stack.new_token(Role.TA)
    with celery_stack.browser(celery_stack.add_person("zipper")) as browser:

        def submit(files):
            answer = browser.submit("/exercises/scale", files={"file": ("lab.zip", zipped(project(files)))})
            report = celery_stack.report(int(answer.url.rpartition("/")[2]), token)
            return report, browser.get(answer.url, timeout=90).text

        report, page = submit(RIGHT)
        assert (report.verdict, report.score, report.card) == ("passed", 100, environment.card.name)
        assert [(case.status, case.engines) for case in report.cases] == [("right", ("sim", "gpu"))] * 2
        assert f"the simulator and the GPU ({environment.card.name})" in " ".join(page.split())

        report, page = submit({"scale.cu": SCALE, "twice.cuh": UNGUARDED})
        first = report.findings[0]
        assert (first.code, first.file, first.line) == ("out-of-bounds", "lab/twice.cuh", 5)
        assert "Line 5 of twice.cuh" in page
