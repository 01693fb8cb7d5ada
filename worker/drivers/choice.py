"""Which driver runs a submission, and with which of its functions."""

from functools import partial
from pathlib import Path

from worker.cudart.debug_info import HostDebugInfo, HostFunction
from worker.cudart.launcher import ProgramLauncher
from worker.cudart.program import HostProgram
from worker.drivers.arguments import Interface
from worker.drivers.base import StartDriver
from worker.drivers.entry import Wanted, find_host_function, find_kernel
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
) -> tuple[StartDriver, Interface]:
    wanted = Wanted(settings, builds.aliases)
    if not (built := builds.host):
        kernel = find_kernel(checked, optimised, wanted)
        return partial(KernelDriver, checked.module.functions[kernel.target]), wanted.interface(kernel)
    debug, functions = _read_program(built.program, builds.files, None if settings.program else settings.entry)
    if settings.program:
        allowed = HostLimits(cpu_seconds=PROGRAM_SECONDS)
        program = HostProgram(
            built, debug, debug.start, "main", optimised.module, built.architecture, launcher, allowed
        )
        return partial(ProgramDriver, program, launcher), Interface()
    function = find_host_function(functions, checked, wanted)
    program = HostProgram(
        built, debug, function.target, settings.entry, optimised.module, built.architecture, launcher, HostLimits()
    )
    return partial(HostDriver, program), wanted.interface(function)


def _read_program(program: Path, files: tuple[str, ...], entry: str | None) -> tuple[HostDebugInfo, list[HostFunction]]:
    from elftools.common.exceptions import DWARFError, ELFError

    try:
        debug = HostDebugInfo(program, files)
        return debug, debug.functions(entry) if entry else []
    except (DWARFError, ELFError, AssertionError, LookupError, ValueError, StopIteration, RecursionError):
        raise StudentError(RawFinding.of("compile-error.damaged")) from None
