"""Finding the kernel or the host function that the exercise asks for."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from worker.cudart.debug_info import HostFunction
from worker.drivers.arguments import Interface
from worker.drivers.c_types import canonical, dtype_of, signless
from worker.exercise.settings import ExerciseSettings
from worker.model.errors import StudentError
from worker.model.raw_findings import RawFinding
from worker.model.source import Location
from worker.ptx.debug_info import Declaration, Type
from worker.ptx.demangle import bare_name, counterpart, demangle
from worker.ptx.outline import Outline

_Target = TypeVar("_Target", str, int)
_ALIKE = 0.75


@dataclass(frozen=True)
class EntryPoint(Generic[_Target]):
    target: _Target
    """A kernel's symbol in the checked build, or a host function's address."""
    parameters: list[Declaration]
    is_plain: bool
    """It is outside every namespace."""
    result: Type | None = None


class Wanted:
    """The exercise's signature, to hold the student's declarations against."""

    def __init__(self, settings: ExerciseSettings, aliases: Mapping[str, str]) -> None:
        self.declaration, self.entry, self._aliases = settings.declaration, settings.entry, aliases
        self.facts = {"entry": self.entry, "signature": " ".join(settings.signature.split())}
        self.types = [canonical(each.type, aliases) for each in self.declaration.parameters]
        self._result = canonical(self.declaration.result, aliases)

    def fits(self, own: Type, wanted: str, *, exactly: bool = False) -> bool:
        """Integers of one width fit whatever their sign. A typedef of a system's header fits by its name."""
        name = canonical(own.name, self._aliases if not own.is_scalar or own.target else {})
        is_named_so = wanted in (canonical(alias) for alias in own.aliases) and dtype_of(wanted.strip(" *&")) is None
        return is_named_so or name == wanted or (not exactly and signless(name) == signless(wanted))

    def takes(self, own: list[Declaration], *, exactly: bool = False) -> bool:
        pairs = zip(own, self.types, strict=False)
        return len(own) == len(self.types) and all(self.fits(each.type, it, exactly=exactly) for each, it in pairs)

    def choose(self, candidates: list[EntryPoint[_Target]]) -> EntryPoint[_Target]:
        loose = [each for each in candidates if self.takes(each.parameters)]
        if not (fitting := [each for each in loose if self.takes(each.parameters, exactly=True)] or loose):
            own = candidates[0].parameters
            places = range(len(own) * (len(own) == len(self.types)))
            raise StudentError(self._wrong(own, [n for n in places if not self.fits(own[n].type, self.types[n])]))
        # A plain function, if there is one, is what a call by this name would reach.
        chosen = [each for each in fitting if each.is_plain] or fitting
        if len(chosen) > 1:
            raise StudentError(RawFinding.of("missing-kernel.ambiguous", count=len(chosen), entry=self.entry))
        return chosen[0]

    def check_result(self, own: Type, location: Location | None) -> None:
        if self._result != "void" and not self.fits(own, self._result):
            facts = {"declared": own.spelling, "passed": self.declaration.result, **self.facts}
            raise StudentError(RawFinding.of("wrong-signature.result", location, **facts))

    def interface(self, entry: EntryPoint[_Target]) -> Interface:
        own, names = entry.parameters, [each.name for each in self.declaration.parameters]
        return Interface(
            [
                replace(each, name=name, type=_signed_as(each.type, wanted))
                for each, name, wanted in zip(own, names, self.types, strict=True)
            ],
            _signed_as(entry.result, self._result) if entry.result and entry.result.size else None,
            not self.declaration.is_kernel,
            {
                position: self._wrong(own, [position], is_negative=True)
                for position, wanted in enumerate(self.types)
                if canonical(own[position].type.name) == f"unsigned {wanted}"
            },
        )

    def _wrong(self, found: list[Declaration], unfit: list[int], *, is_negative: bool = False) -> RawFinding:
        wanted = self.declaration.parameters
        return RawFinding.of(
            "wrong-signature.parameters",
            found[0].location if found else None,
            count=len(found),
            wanted=len(wanted),
            names=tuple(found[n].name or wanted[n].name for n in unfit),
            declared=tuple(found[n].type.spelling for n in unfit),
            passed=tuple(wanted[n].type for n in unfit),
            is_negative=is_negative,
            **self.facts,
        )


def _signed_as(own: Type, wanted: str) -> Type:
    return replace(own, name=wanted) if dtype_of(wanted) is not None else own


def find_kernel(checked: Outline, optimised: Outline, wanted: Wanted) -> EntryPoint[str]:
    """Types come from the checked build's debug information, since `extern "C"` hides them."""
    kernels = _kernels(checked)
    named = [symbol for symbol in kernels if bare_name(symbol) == wanted.entry]
    if not named:
        raise StudentError(_missing(checked, kernels, wanted))
    candidates = [
        EntryPoint(symbol, _declared(checked, symbol, wanted), demangle(symbol).partition("(")[0] == wanted.entry)
        for symbol in named
    ]
    entry = wanted.choose(candidates)
    if counterpart(entry.target, optimised.module.functions) is None:
        raise StudentError(RawFinding.of("missing-kernel.not-in-every-build", name=demangle(entry.target)))
    return entry


def find_host_function(functions: list[HostFunction], checked: Outline, wanted: Wanted) -> EntryPoint[int]:
    # nvcc gives each kernel a host function of the same name and line, which launches it.
    kernels = [(bare_name(symbol), checked.debug.parameters.get(symbol, [])) for symbol in _kernels(checked)]
    launchers = [(name, _types(parameters)) for name, parameters in kernels]
    own = [each for each in functions if (each.name, _types(each.parameters)) not in launchers]
    if named := {each.address: each for each in own if each.name == wanted.entry and each.address}:
        entry = wanted.choose(
            [EntryPoint(at, each.parameters, each.is_plain, each.result) for at, each in named.items()]
        )
        wanted.check_result(named[entry.target].result, named[entry.target].location)
        return entry

    facts = wanted.facts
    for name, parameters in kernels:
        if name == wanted.entry:
            location = parameters[0].location if parameters else None
            raise StudentError(RawFinding.of("missing-kernel.no-host-function", location, is_kernel=True, **facts))
    others = {each.name.lower(): each for each in own if each.name != wanted.entry}
    alike = [others[name] for name in difflib.get_close_matches(wanted.entry.lower(), others, 1, _ALIKE)]
    fitting = [each for each in others.values() if each.parameters and wanted.takes(each.parameters, exactly=True)]
    meant = next(iter(alike or fitting[-1:]), None)
    location, called = (meant.location, meant.name) if meant else (None, None)
    raise StudentError(RawFinding.of("missing-kernel.no-host-function", location, meant=called, **facts))


def _declared(checked: Outline, symbol: str, wanted: Wanted) -> list[Declaration]:
    """The debug information leaves out a parameter that only unreachable code names. Then its width alone matters."""
    known, widths = checked.debug.parameters.get(symbol, []), checked.module.functions[symbol].parameters
    if not len(known) < len(widths) == len(wanted.types):
        return known
    left, declared = list(known), []
    for own, c_type, parameter in zip(widths, wanted.types, wanted.declaration.parameters, strict=True):
        dtype = dtype_of(c_type)
        if left and wanted.fits(left[0].type, c_type) and left[0].type.size == own.size:
            declared.append(left.pop(0))
        elif c_type[-1] in "*&" and own.size == 8:
            declared.append(Declaration(parameter.name, Type(c_type[:-2], 0).pointer(c_type[-1])))
        elif c_type[-1] not in "*&" and (dtype is None or dtype.itemsize == own.size):
            declared.append(Declaration(parameter.name, Type(c_type, own.size), is_unused=True))
    return known if left or len(declared) < len(widths) else declared


def _kernels(outline: Outline) -> list[str]:
    return [name for name, function in outline.module.functions.items() if function.is_kernel]


def _types(parameters: list[Declaration]) -> list[str]:
    return [canonical(parameter.type.name) for parameter in parameters]


def _missing(checked: Outline, kernels: list[str], wanted: Wanted) -> RawFinding:
    locations = {
        bare_name(symbol): own[0].location if own else None for symbol, own in checked.debug.parameters.items()
    }
    if wanted.entry in locations:
        return RawFinding.of("missing-kernel.device-function", locations[wanted.entry], **wanted.facts)
    names = sorted({bare_name(symbol) for symbol in kernels})
    meant = next(iter(difflib.get_close_matches(wanted.entry, names, 1, 0)), "")
    return RawFinding.of(
        "missing-kernel.no-kernel", locations.get(meant), kernels=tuple(names[:10]), meant=meant, **wanted.facts
    )
