"""The builds of one submission, made side by side."""

import re
from pathlib import Path

from worker.compile import diagnostics, host, unset
from worker.compile.for_card import CardBuild
from worker.compile.steps import FOR_CARD, BuildOutput, BuildStep, Compiler
from worker.exercise.revision import Revision
from worker.model.builds import Builds, HostBuild
from worker.model.errors import StudentError
from worker.model.source import MAIN_FILE

_PTX, _CUBIN = "kernel.ptx", "kernel.cubin"
_WRAPPING = re.compile(
    r"""
      \A\s*%%(?:writefile|file|cuda|cu)\b.*                                 # A notebook's cell magic
    | ^[ \t]*```[\w+]*[ \t]*$                                               # A Markdown fence
    | ^[ \t]*\#[ \t]*(?:line[ \t]+)?\d+(?:[ \t]+"[^"\n]*"[ \t\d]*)?[ \t]*$  # It would renumber the student's lines
    | \x1a(?=\s*\Z)                                                         # The end-of-file mark of DOS
    """,
    re.M | re.X,
)
_FAST_MATH = re.compile(r"^[ \t]*//[ \t]*nvcc:[ \t]*--?use_fast_math[ \t]*$", re.M)


def build(
    texts: dict[str, str], revision: Revision, card_architecture: str | None, compiler: Compiler, root: Path
) -> Builds:
    """Raises StudentError for the student's mistakes."""
    sources = {path: unwrapped(text) for path, text in texts.items()}
    source, settings, toolchain = sources[MAIN_FILE], revision.settings, compiler.toolchain

    def make(*steps: BuildStep) -> list[BuildOutput]:
        *_, last = made = compiler.run(root, *steps)
        if last.status:
            raise StudentError(*diagnostics.explain_failure(last.printed, last.status, last.cpu_seconds, sources))
        return made

    files = {name: text.encode() for name, text in (*sorted(revision.provided.items()), *sources.items())}
    asked = settings.fast_math == "optional" and _FAST_MATH.search(source)
    flags = (f"-arch={settings.architecture}", *["--use_fast_math"] * bool(asked or settings.fast_math == "on"))
    nvcc = (str(toolchain.nvcc), MAIN_FILE, *toolchain.flags(), *flags, "-I.")
    debug = (*nvcc, "-ptx", "-G", "-U__CUDACC_DEBUG__")
    # ptxas runs for the exercise's own architecture, GPU or not: it alone refuses what no such card could load.
    oldest = settings.architecture.replace("compute", "sm")
    ending, products = (host.compile_flags(toolchain), [host.OBJECT]) if settings.has_host_code else (["-cubin"], [])
    whole = (*nvcc, f"-code={oldest}", "-lineinfo", "--keep", *ending)
    optimising = BuildStep(name="optimised", command=whole, files=files, products=(_PTX, *products))
    checking = BuildStep(name="checked", command=debug, files=files, products=(_PTX,))
    for_card = None
    if card_architecture is None:
        optimised, checked = make(optimising, checking)
    else:
        order = CardBuild(toolchain=toolchain, flags=flags, code=card_architecture, confine=compiler.sandboxed)
        carding = BuildStep(
            name="card", command=(FOR_CARD, order.model_dump_json()), files=files, products=(_PTX, _CUBIN)
        )
        if settings.has_host_code:
            optimised, checked, for_card = make(optimising, checking, carding)
        else:  # The card's build has made the optimised PTX on its way.
            optimised, checked = make(carding, checking)
            for_card, ptxas = optimised, (str(toolchain.nvcc.with_name("ptxas")), f"-arch={oldest}", _PTX)
            make(BuildStep(name="assembled", command=ptxas, files={_PTX: optimised.products[_PTX]}))

    if (kept := unset.with_unset_kept(source, checked.printed)) != source:
        files |= {MAIN_FILE: kept.encode(), unset.HEADER_NAME: unset.HEADER.encode()}
        command = (*debug, "-include", unset.HEADER_NAME)
        (again,) = compiler.run(root, BuildStep(name="kept", command=command, files=files, products=(_PTX,)))
        checked = checked if again.status else again

    linked = None
    if settings.has_host_code:
        program, calls = host.link(optimised.products[host.OBJECT], settings.entry, toolchain, make)
        linked = HostBuild(
            program=root / host.PROGRAM,
            calls=calls,
            static_shared=host.static_shared(optimised.printed),
            sources=sources,
            cudart=toolchain.cudart,
        )
        linked.program.parent.mkdir(exist_ok=True)
        linked.program.write_bytes(program)
        linked.program.chmod(0o500)

    return Builds(
        files=tuple(sources),
        checked=checked.products[_PTX].decode(errors="replace"),
        optimised=optimised.products[_PTX].decode(errors="replace"),
        cubin=for_card.products[_CUBIN] if for_card else None,
        host=linked,
        warnings=tuple(diagnostics.warnings(optimised.printed, sources)),
    )


def unwrapped(source: str) -> str:
    """Without what notebooks, chats and editors leave round code. Every line stays where it was."""
    return _WRAPPING.sub(lambda match: "\n" * match[0].count("\n"), source)
