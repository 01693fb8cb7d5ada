"""Which driver runs a submission, and with which of its functions."""

from functools import partial
from pathlib import Path

from worker.cudart.debug_info import HostDebugInfo, HostFunction
from worker.cudart.launcher import ProgramLauncher
from worker.cudart.program import HostProgram
from worker.drivers.base import StartDriver
from worker.drivers.entry import find_host_function, find_kernel
from worker.drivers.host import HostDriver
from worker.drivers.kernel import KernelDriver
from worker.drivers.whole_program import ProgramDriver
from worker.exercise.settings import ExerciseSettings
from worker.model.builds import Builds
from worker.model.errors import StudentError
from worker.model.limits import PROGRAM_SECONDS, HostLimits
from worker.model.raw_findings import RawFinding
from worker.ptx.outline import Outline


def choose_driver(
    builds: Builds, checked: Outline, optimised: Outline, settings: ExerciseSettings, launcher: ProgramLauncher
) -> tuple[StartDriver, dict[int, RawFinding]]:
    """With the errors of `EntryPoint.unsigned`."""
    if not (built := builds.host):
        kernel = find_kernel(checked, optimised, settings)
        return partial(KernelDriver, kernel.target), kernel.unsigned(settings)
    debug, functions = _read_program(built.program, builds.files, None if settings.program else settings.entry)
    if settings.program:
        allowed = HostLimits(cpu_seconds=PROGRAM_SECONDS)
        program = HostProgram(
            built, debug, debug.start, "main", optimised.module, built.architecture, launcher, allowed
        )
        return partial(ProgramDriver, program, launcher), {}
    function = find_host_function(functions, checked, settings)
    program = HostProgram(
        built, debug, function.target, settings.entry, optimised.module, built.architecture, launcher, HostLimits()
    )
    return partial(HostDriver, program), function.unsigned(settings)


def _read_program(program: Path, files: tuple[str, ...], entry: str | None) -> tuple[HostDebugInfo, list[HostFunction]]:
    from elftools.common.exceptions import DWARFError, ELFError

    try:
        debug = HostDebugInfo(program, files)
        return debug, debug.functions(entry) if entry else []
    except (DWARFError, ELFError, AssertionError, LookupError, ValueError, StopIteration, RecursionError):
        raise StudentError(RawFinding.of("compile-error.damaged")) from None
