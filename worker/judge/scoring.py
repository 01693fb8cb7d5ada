"""The verdict and the points."""

from collections.abc import Sequence

from worker.exercise.revision import Revision
from worker.exercise.rubric import EfficiencyLine, ManualLine, Rubric, SpeedLine
from worker.judge.causes import arrange
from worker.judge.wording import worded
from worker.model.findings import Code, Finding, Severity
from worker.model.profile import Profile
from worker.model.raw_findings import RawFinding
from worker.model.report import CaseResult, CaseStatus, EngineName, Report, RubricLine, Verdict

_NOT_COMPILED = {Code.COMPILE_ERROR, Code.MISSING_KERNEL, Code.WRONG_SIGNATURE}


def write_report(
    revision: Revision, noticed: Sequence[RawFinding], cases: Sequence[CaseResult], profiles: Sequence[Profile]
) -> Report:
    by_case = {profile.case: profile for profile in profiles}
    counted = [(case, by_case[case.name]) for case in cases if case.name in by_case]
    rubric, findings = revision.settings.rubric, arrange(noticed, revision.settings.severity)
    verdict = _verdict({seen.code for seen in noticed}, findings, cases)
    engines = tuple(engine for engine in EngineName if any(engine in case.engines for case in cases))
    lines: list[RubricLine] = []
    if verdict in (Verdict.PASSED, Verdict.FAILED):
        lines = _correctness(rubric, cases, verdict)
        for line in rubric.efficiency:
            case, profile = next((pair for pair in counted if pair[0].params == line.case), (None, None))
            is_hidden, is_simulated = bool(case and case.hidden), EngineName.SIM in engines
            scored, advice = _efficiency(line, profile, verdict, is_hidden=is_hidden, is_simulated=is_simulated)
            lines.append(scored)
            findings += advice
        lines += (_speed(line, verdict) for line in rubric.speed if line.points)
    if verdict is not Verdict.NEEDS_REVIEW:
        lines += map(_manual, rubric.manual)
    shown = revision.settings.shown_case
    return Report(
        exercise=revision.slug,
        revision=revision.hash,
        verdict=verdict,
        score=None if verdict is Verdict.NEEDS_REVIEW else round(sum(line.points for line in lines), 2),
        max_score=rubric.total,
        provisional=any(line.pending for line in lines),
        engines=engines,
        rubric=tuple(lines),
        findings=tuple(findings),
        cases=tuple(cases),
        profile=next(
            (each for case, each in counted if shown and case.params == shown.params and not case.hidden), None
        ),
    )


def _verdict(codes: set[Code], findings: Sequence[Finding], cases: Sequence[CaseResult]) -> Verdict:
    if codes & _NOT_COMPILED:
        return Verdict.COMPILE_ERROR
    if any(finding.severity is Severity.ERROR for finding in findings):
        return Verdict.FAILED
    statuses = {case.status for case in cases}
    if statuses & {CaseStatus.WRONG, CaseStatus.STOPPED}:
        return Verdict.FAILED
    if Code.UNSUPPORTED in codes:
        return Verdict.NEEDS_REVIEW
    return Verdict.FAILED if CaseStatus.NOT_RUN in statuses else Verdict.PASSED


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


def _efficiency(
    line: EfficiencyLine, profile: Profile | None, verdict: Verdict, *, is_hidden: bool, is_simulated: bool
) -> tuple[RubricLine, list[Finding]]:
    if verdict is not Verdict.PASSED or profile is None:
        uncounted = "too many accesses to count" if is_simulated else "only the simulator counts"
        detail = "Needs a pass" if verdict is not Verdict.PASSED else f"Not counted: {uncounted}"
        return RubricLine(name=line.name, points=0, max_points=line.points, detail=detail), []
    over = [count for count, most in line.at_most.items() if profile.measure(count) > most]
    unused = [instruction for instruction in line.uses if not profile.uses(instruction)]
    is_met = not over and not unused
    told = [
        *(
            f"{'within' if is_met else 'over'} {c.told(line.at_most[c])}"
            if is_hidden
            else f"{c.told(profile.measure(c))} (at most {line.at_most[c]:,.10g})"
            for c in (line.at_most if is_met else over)
        ),
        *(f"{'uses' if is_met else 'never uses'} {_quoted(each)}" for each in (line.uses if is_met else unused)),
    ]
    detail = "; ".join(told)
    detail = detail[0].upper() + detail[1:]
    facts = {"points": f"{line.points:g}", "name": line.name, "detail": detail, "advice": line.advice}
    advice = RawFinding.of(
        "efficiency.missed",
        profile.blame(over[0]) if over else None,
        case=profile.case,
        **facts,
    )
    scored = RubricLine(name=line.name, points=line.points * is_met, max_points=line.points, detail=detail)
    return scored, [] if is_met else [worded(advice)]


def _speed(line: SpeedLine, verdict: Verdict) -> RubricLine:
    passed = verdict is Verdict.PASSED
    detail = "Not timed yet: that takes a GPU" if passed else "Needs a pass"
    return RubricLine(name=line.name, points=0, max_points=line.max_points, detail=detail, kind="speed", pending=passed)


def _manual(line: ManualLine) -> RubricLine:
    detail = "Marked by the staff"
    return RubricLine(name=line.name, points=0, max_points=line.points, detail=detail, kind="manual", pending=True)


def _quoted(instruction: str) -> str:
    return " or ".join(f"`{each}`" for each in instruction.split(" or "))
