"""The leader of a playground's session. It finds its request in its folder, and leaves its report there."""

import logging
import os
import sys
from pathlib import Path

from worker.judge.wording import worded
from worker.model.errors import WarpgradeError
from worker.model.playground import MAX_OUTPUT
from worker.model.program import ProgramJob, ProgramReport
from worker.model.raw_findings import RawFinding
from worker.model.report import Verdict
from worker.model.value import Value
from worker.sandbox.priority import LOWEST, give_way
from worker.sandbox.process import die_with_parent
from worker.service.environment import WorkerEnvironment
from worker.service.program_runner import run_program

REQUEST, REPORT = "request.json", "report.json"


class Request(Value):
    job: ProgramJob
    environment: WorkerEnvironment


def failure(cause: str) -> ProgramReport:
    finding = worded(RawFinding.of("grader-error.failure", text=cause, is_program=True))
    return ProgramReport(verdict=Verdict.ERROR, findings=(finding,))


def _cut(text: str) -> str:
    left_out = len(text) - MAX_OUTPUT
    return f"{text[:MAX_OUTPUT]}\n[{left_out:,} more characters are left out.]\n" if left_out > 0 else text


def main(parent: int) -> None:
    die_with_parent()
    if os.getppid() != parent:
        return
    give_way(LOWEST)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    request = Request.model_validate_json(Path(REQUEST).read_bytes())
    try:
        report = run_program(request.job, request.environment, lambda _: None)
    except (WarpgradeError, TimeoutError) as error:
        report = failure(str(error))
    report = report.model_copy(update={"stdout": _cut(report.stdout), "stderr": _cut(report.stderr)})
    (draft := Path(f"{REPORT}.new")).write_text(report.model_dump_json(), encoding="utf-8")
    draft.replace(REPORT)


if __name__ == "__main__":
    main(int(sys.argv[1]))
