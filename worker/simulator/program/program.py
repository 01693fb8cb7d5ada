"""A module made ready to run: its variables placed, and its functions given addresses."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from worker.model.source import Location
from worker.ptx.debug_info import DebugInfo, Declaration, Type
from worker.ptx.demangle import bare_name
from worker.ptx.syntax import Function, Module, PtxVariable
from worker.simulator.program.addresses import FUNCTIONS, MANAGED_SLOTS, SLOTS, Region, Space


class Stop(Exception):
    """Ends a launch early."""


@dataclass
class Unsupported(Stop):
    """The kernel may be right, but we cannot run it."""

    what: str
    location: Location | None = None


class Program:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.debug = DebugInfo(module)
        self.regions: dict[int, Region] = {}
        self.initialised: dict[int, PtxVariable] = {}
        self.function_numbers = {name: number for number, name in enumerate(module.functions)}
        self.launches_kernels = module.calls_device_runtime
        self._slots: dict[PtxVariable | None, int] = {}
        self._used: Counter[Space] = Counter()
        managed = [each for each in module.scope.variables.values() if each.is_managed]
        self.managed_slots = MANAGED_SLOTS[len(managed) :]
        """Those that are left for allocations."""
        for slot, variable in zip(MANAGED_SLOTS, managed, strict=False):
            self._slots[variable], self.initialised[slot] = slot, variable
            self.regions[slot] = Region(slot, Space.GLOBAL, variable.size, self.declared(variable))

    def function_address(self, symbol: str) -> int:
        return FUNCTIONS[self.function_numbers[symbol]]

    def function_at(self, address: int) -> Function | None:
        return self._at_address.get(address)

    @cached_property
    def _at_address(self) -> dict[int, Function]:
        return {self.function_address(name): function for name, function in self.module.functions.items()}

    def new_slot(self, space: Space, size: int | None, declared: Declaration) -> int:
        if self._used[space] == len(SLOTS[space]):
            raise Unsupported(f"more than {len(SLOTS[space])} {space} variables")
        slot = SLOTS[space][self._used[space]]
        self._used[space] += 1
        self.regions[slot] = Region(slot, space, size, declared)
        return slot

    def slot(self, variable: PtxVariable) -> int:
        """Of a variable that outlives calls. Every `extern __shared__` array names the same memory."""
        key = None if variable.space == "shared" and variable.count == 0 else variable
        if key not in self._slots:
            size = None if key is None else variable.size
            self._slots[key] = self.new_slot(Space(variable.space), size, self.declared(variable))
            if variable.initial:
                self.initialised[self._slots[key]] = variable
        return self._slots[key]

    def declared(self, variable: PtxVariable) -> Declaration:
        known = self.debug.symbols.get(variable.name, {}).get(0)
        return known or Declaration(bare_name(variable.name), Type("", variable.size))
