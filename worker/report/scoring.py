"""The verdict and the points."""

from collections.abc import Mapping, Sequence

from worker.exercise.revision import Revision
from worker.exercise.settings import Count, EfficiencyLine, Rubric
from worker.report.causes import Noticed, arrange
from worker.report.findings import Code, Finding, Severity
from worker.report.model import CaseResult, CaseStatus, EngineName, Report, RubricLine, Verdict

_NOT_COMPILED = {Code.COMPILE_ERROR, Code.MISSING_KERNEL, Code.WRONG_SIGNATURE}
_UNITS = {Count.GLOBAL_ATOMICS: "global atomics", Count.LONGEST_THREAD: "instructions in the longest thread"}


def write_report(
    revision: Revision, noticed: Sequence[Noticed], cases: Sequence[CaseResult], counts: Sequence[Mapping[Count, int]]
) -> Report:
    """`counts` has an item for each case."""
    rubric, findings = revision.settings.rubric, arrange(noticed, revision.settings.severity)
    verdict = _verdict({seen.finding.code for seen in noticed}, findings, cases)
    lines: list[RubricLine] = []
    if verdict in (Verdict.PASSED, Verdict.FAILED):
        lines = _correctness(rubric, cases, verdict)
        for line in rubric.efficiency:
            of_case = (count for case, count in zip(cases, counts, strict=True) if case.params == line.case)
            scored, advice = _efficiency(line, next((count.get(line.count) for count in of_case), None), verdict)
            lines.append(scored)
            findings += advice
    return Report(
        exercise=revision.slug,
        revision=revision.hash,
        verdict=verdict,
        score=None if verdict is Verdict.NEEDS_REVIEW else round(sum(line.points for line in lines), 2),
        max_score=rubric.total,
        engines=tuple(engine for engine in EngineName if any(engine in case.engines for case in cases)),
        rubric=tuple(lines),
        findings=tuple(findings),
        cases=tuple(cases),
    )


def _verdict(codes: set[Code], findings: Sequence[Finding], cases: Sequence[CaseResult]) -> Verdict:
    if codes & _NOT_COMPILED:
        return Verdict.COMPILE_ERROR
    if any(finding.severity is Severity.ERROR for finding in findings):
        return Verdict.FAILED
    if any(case.status not in (CaseStatus.RIGHT, CaseStatus.SKIPPED) for case in cases):
        return Verdict.FAILED
    return Verdict.NEEDS_REVIEW if Code.UNSUPPORTED in codes else Verdict.PASSED


def _correctness(rubric: Rubric, cases: Sequence[CaseResult], verdict: Verdict) -> list[RubricLine]:
    counted = sum(case.status is not CaseStatus.SKIPPED for case in cases)
    right = sum(case.status is CaseStatus.RIGHT for case in cases)
    passed = verdict is Verdict.PASSED
    safety = "No error found" if passed else "An error was found" if right == counted else "Needs every output right"
    return [
        RubricLine(
            name="Output",
            points=round(rubric.output * right / max(counted, 1), 2),
            max_points=rubric.output,
            detail=f"{right} of {counted} cases right",
        ),
        RubricLine(name="Safety", points=rubric.safety * passed, max_points=rubric.safety, detail=safety),
    ]


def _efficiency(line: EfficiencyLine, measured: int | None, verdict: Verdict) -> tuple[RubricLine, list[Finding]]:
    is_met, advice = False, []
    if verdict is not Verdict.PASSED:
        detail = "Needs a pass"
    elif measured is None:
        detail = "Not counted: only the simulator counts"
    else:
        is_met, detail = (
            measured <= line.at_most,
            f"{measured:,} {_UNITS[line.count]}; at most {line.at_most:,} earns the points",
        )
        if not is_met:
            title = f"{line.points:g} points missed: {line.name.lower()}"
            advice = [
                Finding(
                    code=Code.EFFICIENCY, severity=Severity.NOTE, title=title, message=f"{detail}.", hint=line.advice
                )
            ]
    return RubricLine(name=line.name, points=line.points * is_met, max_points=line.points, detail=detail), advice
