from worker.report.causes import MAX_FINDINGS, Noticed, arrange
from worker.report.findings import Finding


def seen(code, line=None, *, case="n=1", severity="error", **more):
    return Noticed(finding=Finding(code=code, severity=severity, line=line, title="", message="", case=case), **more)


def outline(*noticed):
    return [(finding.code, finding.caused_by) for finding in arrange(noticed, {})]


def test_a_chain_of_consequences_is_folded_under_its_root():
    chain = seen("wrong-output"), seen("uninitialized-read", 9, time=2), seen("barrier-divergence", 5, time=1)
    assert outline(*chain) == [("barrier-divergence", None), ("uninitialized-read", 0), ("wrong-output", 0)]


def test_what_showed_first_is_no_consequence():
    noticed = seen("uninitialized-read", 3, time=1), seen("barrier-divergence", 5, time=2)
    assert outline(*noticed) == [("barrier-divergence", None), ("uninitialized-read", None)]


def test_what_also_shows_without_the_cause_is_a_mistake_of_its_own():
    noticed = seen("data-race", 5, time=1), seen("wrong-output"), seen("wrong-output", case="n=31")
    assert outline(*noticed) == [("data-race", None), ("wrong-output", None)]


def test_a_warning_causes_nothing_and_comes_after_errors():
    noticed = seen("barrier-divergence", 5, severity="warning", time=1), seen("wrong-output")
    assert outline(*noticed) == [("wrong-output", None), ("barrier-divergence", None)]


def test_one_mistake_in_many_cases_is_told_once_from_a_visible_case():
    noticed = seen("out-of-bounds", 5, case="hidden case 1", hidden=True), seen("out-of-bounds", 5, case="n=31")
    assert [finding.case for finding in arrange(noticed, {})] == ["n=31"]


def test_past_the_limit_the_gravest_are_kept():
    warnings = [seen("compiler-warning", line, severity="warning") for line in range(1, 2 * MAX_FINDINGS)]
    findings = arrange([*warnings, seen("wrong-output")], {})
    assert (len(findings), findings[0].code) == (MAX_FINDINGS, "wrong-output")
