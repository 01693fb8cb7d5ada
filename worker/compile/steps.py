"""Runs the compiler's steps, confined and side by side, unless the cache knows how they end."""

import hashlib
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from worker.compile import diagnostics
from worker.compile.cache import Cache
from worker.compile.toolchain import Toolchain
from worker.model.errors import WarpgradeError
from worker.model.value import Value
from worker.sandbox.forks import ForkServer
from worker.sandbox.jail import jailed
from worker.sandbox.policy import with_driver
from worker.sandbox.process import Confined, confine

FOR_CARD = "worker.compile.for_card"
"""As the first word of a command, the module that compiles through PyCUDA."""
# The compiler's real limit is CPU time. Running out of this one means that the machine is overloaded.
_WALL_SECONDS = 240
_MOST_MAJOR_FAULTS = 10_000
"""A cold start makes about 500. A step that is short of memory spends its CPU time on thousands a second."""
AT_ONCE = 4


class BuildStep(Value):
    """Confined, it can read only its files and the toolchain. So this and the toolchain settle what it makes."""

    name: str
    command: tuple[str, ...]
    files: dict[str, bytes]
    products: tuple[str, ...] = ()


class BuildOutput(Value):
    status: int
    printed: str
    cpu_seconds: float
    products: dict[str, bytes]


@cache
def _own_code() -> str:
    """It gives a step its environment, and what is kept its form."""
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()


@dataclass(frozen=True)
class Compiler:
    toolchain: Toolchain
    sandboxed: bool
    cache: Cache | None = None
    pycuda: ForkServer | None = None
    jail: Path | None = None
    at_once: int = AT_ONCE
    """How many of a submission's steps run side by side."""

    def run(self, root: Path, *steps: BuildStep) -> list[BuildOutput]:
        """How each ended, as far as the first that failed."""
        keys = [self._key(step) for step in steps]
        with ExitStack() as running:
            begun: list[BuildOutput | Confined] = []
            for step, key in zip(steps, keys, strict=True):
                known = self._recall(key)
                begun.append(known or running.enter_context(self._start(step, root / step.name)))
                if known and known.status:
                    break
            ended = []
            for step, key, each in zip(steps, keys, begun, strict=False):
                ended.append(each if isinstance(each, BuildOutput) else self._finish(step, key, each, root / step.name))
                if ended[-1].status:
                    break
        return ended

    def _key(self, step: BuildStep) -> str:
        settled_by = (_own_code(), self.toolchain.fingerprint(), step.model_dump_json())
        return hashlib.sha256("\0".join(settled_by).encode()).hexdigest()

    def _recall(self, key: str) -> BuildOutput | None:
        kept = self.cache.get(key) if self.cache else None
        return BuildOutput.model_validate_json(kept) if kept else None

    def _start(self, step: BuildStep, folder: Path) -> AbstractContextManager[Confined]:
        folder.mkdir(mode=0o700)  # In a jail, this keeps it from the steps that are running already.
        for name, data in step.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        policy, environment = jailed(self.toolchain.policy(folder), self.jail), self.toolchain.environment()
        if step.command[0] != FOR_CARD:
            return confine(step.command, policy, sandboxed=self.sandboxed, environment=environment)
        assert self.pycuda
        return self.pycuda.confine(
            FOR_CARD, step.command[1:], with_driver(policy), sandboxed=self.sandboxed, environment=environment
        )

    def _finish(self, step: BuildStep, key: str, process: Confined, folder: Path) -> BuildOutput:
        status = process.wait(max(_WALL_SECONDS, 2 * self.toolchain.cpu_seconds))
        products = {} if status else {name: (folder / name).read_bytes() for name in step.products}
        made = BuildOutput(
            status=status, printed=process.printed(), cpu_seconds=process.cpu_seconds(), products=products
        )
        is_settled = not status or diagnostics.would_fail_again(made.printed, status)
        if not is_settled and process.major_faults() > _MOST_MAJOR_FAULTS:
            raise WarpgradeError("The compiler could not finish, because the machine ran out of memory.")
        if self.cache and is_settled:
            self.cache.put(key, made.model_dump_json().encode())
        return made
