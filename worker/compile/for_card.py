"""The GPU's build, through PyCUDA, with the PTX that it came from. This process never opens the card."""

import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from worker.compile.toolchain import Toolchain
from worker.model.source import MAIN_FILE
from worker.model.value import Value
from worker.sandbox.files import restrict_files


class CardBuild(Value):
    toolchain: Toolchain
    flags: tuple[str, ...]
    include_folders: tuple[str, ...]
    code: str
    confine: bool


def preload() -> None:
    with suppress(ImportError):  # The runner says why.
        import_module("pycuda.compiler")


def main(asked: str) -> int:
    import pycuda.compiler
    import pycuda.driver

    order, source = CardBuild.model_validate_json(asked), Path(MAIN_FILE).read_text(encoding="utf-8")
    if order.confine:
        restrict_files(order.toolchain.policy(Path.cwd()))
    options = [*order.toolchain.flags(), *order.flags, f"-code={order.code}"]
    options += [f"-I{Path(folder).resolve()}" for folder in order.include_folders]  # PyCUDA compiles elsewhere.
    options += ["-lineinfo", "--keep", f"--keep-dir={Path.cwd()}"]
    try:
        with warnings.catch_warnings(record=True, action="always") as told:  # PyCUDA passes on nvcc's this way.
            # compile() would add PyCUDA's own headers, which the simulator's builds do not have.
            cubin = pycuda.compiler.compile_plain(
                source, options=options, keep=False, nvcc=str(order.toolchain.nvcc), cache_dir=None
            )
    except pycuda.driver.CompileError as error:
        print(error.stdout or "", error.stderr or "", sep="\n")
        return 1
    print(*(warning.message for warning in told), sep="\n")
    Path("kernel.cubin").write_bytes(cubin)
    return 0
