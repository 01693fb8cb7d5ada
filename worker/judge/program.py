"""The judge's process for a whole program. It answers on one descriptor. The others lead to the program and engines."""

import re
import traceback
from dataclasses import dataclass
from multiprocessing.connection import Connection

from worker.cudart.debug_info import HostDebugInfo
from worker.cudart.launcher import ExitInfo
from worker.cudart.program import HostProgram
from worker.drivers.program import run_program
from worker.engine import Ending
from worker.gpu.engine import GpuEngine
from worker.gpu.messages import CardLimits
from worker.judge.lockstep import Lockstep
from worker.judge.request import ProgramRequest, ProgramResult
from worker.model.errors import StudentError, WarpgradeError
from worker.model.limits import MIB
from worker.model.raw_findings import RawFinding
from worker.ptx.outline import Outline
from worker.ptx.tokens import PtxSyntaxError
from worker.simulator.options import Budget, Options, Room
from worker.simulator.remote import connect

_PRINTED_BYTES = 8 * MIB
"""For each launch, as on a card."""
_PROMISES_ALIGNMENT = re.compile(r"(?:char|short|int|long|float|double|half|bfloat16)[24](?!\d)|[cC]omplex|align")
"""Only a vector type or an attribute lets the optimiser take an address to be more aligned than -G does."""


@dataclass(frozen=True)
class _Started:
    """The supervising process has started the program, and will end it. It may sleep for as long as it likes."""

    descriptor: int

    def start(self) -> int:
        return self.descriptor

    def is_asleep(self) -> bool:
        return False

    def end(self) -> ExitInfo:
        return ExitInfo(printed="", was_out_of_time=False)


def preload() -> None:
    for value in (RawFinding, ProgramRequest, ProgramResult):
        value.model_rebuild()


def main(for_result: int, for_program: int, for_simulator: int, for_card: int | None = None) -> int:
    grader: Connection = Connection(for_result)
    request = ProgramRequest.model_validate_json(grader.recv_bytes())
    try:
        result = _judge(request, for_program, for_simulator, for_card)
    except PtxSyntaxError:
        result = ProgramResult(noticed=(RawFinding.of("unsupported.ptx"),))
    except StudentError as error:
        result = ProgramResult(noticed=error.args)
    except WarpgradeError as error:
        result = ProgramResult(failure=str(error))
    except Exception as error:
        traceback.print_exc()
        result = ProgramResult(failure=f"The judge broke down on this program ({type(error).__name__}).")
    grader.send_bytes(result.model_dump_json().encode())
    # Its end would show to the program, which must not go on to run its destructors.
    grader.poll(None)
    return 0


def _judge(request: ProgramRequest, for_program: int, for_simulator: int, for_card: int | None) -> ProgramResult:
    builds, job = request.builds, request.job
    assert builds.host
    checked = optimised = card = None
    if job.simulates or not builds.cubin:
        checked, optimised = connect(for_simulator, builds, Room(job.limits.device_bytes + 128 * MIB, _PRINTED_BYTES))
        checked.configure(Options(checks_ordering=True, budget=Budget(job.work)))
        if any(map(_PROMISES_ALIGNMENT.search, builds.host.sources.values())):
            optimised.configure(Options(checks_ordering=False, budget=Budget(job.work)))
        else:
            optimised = None
    if builds.cubin and for_card is not None:
        card_limits = CardLimits(seconds=job.limits.cpu_seconds, printed_bytes=_PRINTED_BYTES)
        card = GpuEngine(Connection(for_card), builds.cubin, builds.files, card_limits=card_limits)

    module = Outline(builds.checked, builds.files).module
    engine = Lockstep(checked, optimised, card, {name: each.size for name, each in module.scope.variables.items()})
    engine.reset()
    debug = HostDebugInfo(builds.host.program, builds.files)
    program = HostProgram(
        builds.host, debug, None, "main", module, job.flags.architecture, _Started(for_program), job.limits
    )
    run, if_failed = run_program(program, engine)
    return ProgramResult(
        noticed=tuple(run.noticed),
        noticed_if_failed=None if if_failed == run.noticed else tuple(if_failed),
        has_exited=run.ending is Ending.FINISHED,
        was_on_card=engine.is_on_card,
        launches=engine.launches,
        checked_launches=engine.checked_launches,
        timeline=run.timeline,
    )
