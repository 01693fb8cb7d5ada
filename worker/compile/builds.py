"""The builds of one submission, made side by side."""

from contextlib import ExitStack
from pathlib import Path

from worker.compile import diagnostics, unset
from worker.compile.for_card import CardBuild
from worker.compile.toolchain import SOURCE_NAME, Toolchain
from worker.compile.wrapping import unwrapped
from worker.gpu.access import with_driver
from worker.report.findings import Finding
from worker.sandbox.process import Confined, confine, python_command, python_environment
from worker.value import Value

# The compiler's real limit is CPU time. Running out of this one means that the machine is overloaded.
_WALL_SECONDS = 240


class Builds(Value):
    checked: str
    """PTX under -G: every access that the student wrote, with names and types."""
    optimised: str
    """The PTX that a card would run."""
    cubin: bytes | None
    warnings: tuple[Finding, ...]


class CompileFailure(Exception):
    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings


def build(
    source: str, architecture: str, card_architecture: str | None, toolchain: Toolchain, root: Path, *, sandboxed: bool
) -> Builds:
    """Raises CompileFailure for the student's mistakes."""
    source, flags = unwrapped(source), [*toolchain.flags(), f"-arch={architecture}"]
    with ExitStack() as running:

        def start(name: str, command: list[str], files: dict[str, str], *, python: bool = False) -> Confined:
            policy = toolchain.policy(root / name)
            policy.folder.mkdir()
            for file, text in files.items():
                (policy.folder / file).write_text(text, encoding="utf-8")
            environment = {"PATH": str(toolchain.host_compiler.parent)}
            if python:
                policy, environment = with_driver(policy.with_python(), environment | python_environment())
            return running.enter_context(confine(command, policy, sandboxed=sandboxed, environment=environment))

        nvcc, files = [str(toolchain.nvcc), SOURCE_NAME, *flags], {SOURCE_NAME: source}
        debug = [*nvcc, "-ptx", "-G", "-U__CUDACC_DEBUG__"]
        # ptxas runs even with no GPU: it alone refuses what no card could load.
        assembled = f"-code={architecture.replace('compute', 'sm')}"
        processes = [
            start("optimised", [*nvcc, assembled, "-cubin", "-lineinfo", "--keep"], files),
            start("checked", debug, files),
        ]
        if card_architecture:
            order = CardBuild(toolchain=toolchain, architecture=architecture, code=card_architecture, confine=sandboxed)
            processes.append(
                start("card", python_command("worker.compile.for_card", order.model_dump_json()), files, python=True)
            )
        for process in processes:
            if status := process.wait(_WALL_SECONDS):
                raise CompileFailure(diagnostics.explain_failure(process.printed(), status, source))
        warnings = diagnostics.warnings(processes[0].printed())

        to_check = "checked"
        if (kept := unset.with_unset_kept(source, processes[1].printed())) != source:
            files = {SOURCE_NAME: kept, unset.HEADER_NAME: unset.HEADER}
            if not start("kept", [*debug, "-include", unset.HEADER_NAME], files).wait(_WALL_SECONDS):
                to_check = "kept"

    checked, optimised = ((root / name / "kernel.ptx").read_text(errors="replace") for name in (to_check, "optimised"))
    cubin = (root / "card" / "kernel.cubin").read_bytes() if card_architecture else None
    return Builds(checked=checked, optimised=optimised, cubin=cubin, warnings=tuple(warnings))
