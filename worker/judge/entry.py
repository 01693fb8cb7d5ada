"""Finding the kernel that the exercise asks for."""

import difflib
from collections.abc import Iterable

from worker.exercise.settings import ExerciseSettings
from worker.judge.c_types import canonical
from worker.report.findings import Code, Finding
from worker.simulate.program.program import Program
from worker.simulate.ptx.debug_info import Declared
from worker.simulate.ptx.demangle import bare_name, demangle


class NoEntry(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def find_entry(checked: Program, settings: ExerciseSettings) -> str:
    """The symbol in the checked build. Types come from its debug information, since `extern "C"` hides them."""
    kernels = [name for name, function in checked.module.functions.items() if function.is_kernel]
    named = [symbol for symbol in kernels if bare_name(symbol) == settings.entry]
    if not named:
        raise NoEntry(_missing(checked, kernels, settings))
    wanted = [canonical(c_type) for c_type, _ in settings.parameters]
    parameters = {symbol: checked.debug.parameters.get(symbol, []) for symbol in named}
    fitting = [symbol for symbol in named if [canonical(p.type.name) for p in parameters[symbol]] == wanted]
    if not fitting:
        raise NoEntry(_wrong_signature(parameters[named[0]], settings))
    # A plain function outside every namespace, if there is one, is what a call by this name would reach.
    plain = [symbol for symbol in fitting if demangle(symbol).partition("(")[0] == settings.entry]
    if len(plain or fitting) > 1:
        listed = " and ".join(f"`{demangle(symbol)}`" for symbol in fitting[:2])
        message = f"Both {listed} fit, so it is not clear which to grade."
        raise NoEntry(
            Finding(code=Code.MISSING_KERNEL, title="more than one kernel fits", message=message, hint="Rename one.")
        )
    return (plain or fitting)[0]


def counterpart(symbol: str, symbols: Iterable[str]) -> str:
    """The same kernel in another build, where an anonymous namespace has another name."""
    for other in symbols:
        if demangle(other) == demangle(symbol):
            return other
    message = f"`{demangle(symbol)}` is missing from the optimised build."
    raise NoEntry(Finding(code=Code.MISSING_KERNEL, title="the kernel is not in every build", message=message))


def _missing(checked: Program, kernels: list[str], settings: ExerciseSettings) -> Finding:
    names = sorted({bare_name(symbol) for symbol in kernels})
    message, line = f"The file has no `__global__` function called `{settings.entry}`.", None
    hint = "A `__device__` or plain function cannot be launched, and a template is compiled only if something uses it."
    for symbol, parameters in checked.debug.parameters.items():
        if bare_name(symbol) == settings.entry:
            message = f"`{settings.entry}` is a `__device__` function. Only a `__global__` one can be launched."
            line = parameters[0].line if parameters else None
    if names and not line:
        message += f" Its kernels are: {', '.join(f'`{name}`' for name in names[:10])}."
        hint = f"If you mean `{difflib.get_close_matches(settings.entry, names, 1, 0)[0]}`, rename it."
    return Finding(
        code=Code.MISSING_KERNEL,
        line=line,
        title=f"no kernel called `{settings.entry}`",
        message=message,
        hint=f"{hint} The exercise launches `{settings.signature}`.",
    )


def _wrong_signature(found: list[Declared], settings: ExerciseSettings) -> Finding:
    message = f"`{settings.entry}` takes {len(found)} parameters, but the exercise passes {len(settings.parameters)}."
    if len(found) == len(settings.parameters):
        message = " ".join(
            f"`{mine.name or name}` is `{mine.type.name}`, but the exercise passes `{c_type}`."
            for mine, (c_type, name) in zip(found, settings.parameters, strict=True)
            if canonical(mine.type.name) != canonical(c_type)
        )
    return Finding(
        code=Code.WRONG_SIGNATURE,
        line=found[0].line if found else None,
        title=f"`{settings.entry}` has the wrong parameters",
        message=message,
        hint=f"Declare it as `{settings.signature}`. You may rename the parameters, and add `const` or `__restrict__`.",
    )
