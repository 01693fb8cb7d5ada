"""The GPU's build, through PyCUDA. It runs as a process of its own, which never opens the card."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from worker.compile.toolchain import SOURCE_NAME, Toolchain
from worker.sandbox.files import restrict_files
from worker.value import Value


class CardBuild(Value):
    toolchain: Toolchain
    flags: tuple[str, ...]
    code: str
    confine: bool


def preload() -> None:
    with suppress(ImportError):  # The runner says why.
        import_module("pycuda.compiler")


def main(asked: str) -> int:
    import pycuda.compiler
    import pycuda.driver

    order, source = CardBuild.model_validate_json(asked), Path(SOURCE_NAME).read_text(encoding="utf-8")
    if order.confine:
        restrict_files(order.toolchain.policy(Path.cwd()))
    try:
        # compile() would add PyCUDA's own headers, which the simulator's builds do not have.
        cubin = pycuda.compiler.compile_plain(
            source,
            options=[
                *order.toolchain.flags(),
                *order.flags,
                f"-code={order.code}",
                "-w",
                f"-I{Path.cwd()}",
            ],
            keep=False,
            nvcc=str(order.toolchain.nvcc),
            cache_dir=None,
        )
    except pycuda.driver.CompileError as error:
        print(error.stdout or "", error.stderr or "", sep="\n")
        return 1
    Path("kernel.cubin").write_bytes(cubin)
    return 0
