"""Reads a command line in nvcc's spelling."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from worker.model.errors import WarpgradeError
from worker.model.program import BuildFlags

SOURCES = (".cu", ".cpp", ".cc", ".cxx", ".c")
_SWITCHES = (
    *("extended-lambda", "expt-extended-lambda", "expt-relaxed-constexpr", "use_fast_math"),
    *("Wno-deprecated-gpu-targets", "Wno-deprecated-declarations"),
)
_ARITHMETIC = ("fmad", "ftz", "prec-div", "prec-sqrt")
_IGNORED = """
    -g --debug -G --device-debug -lineinfo --generate-line-info -m64 --resource-usage -res-usage -src-in-ptx
    --source-in-ptx -dlto --dlink-time-opt -restrict --restrict -extra-device-vectorization -allow-unsupported-compiler
    --allow-unsupported-compiler -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler
"""
_IGNORED_WITH_A_VALUE = """
    -o --output-file -Xptxas --ptxas-options -Xlinker --linker-options -Xnvlink -Xcudafe -maxrregcount --maxrregcount
    -ccbin --compiler-bindir -t --threads -cudart --cudart -Werror --Werror -diag-suppress --diag-suppress
"""
"""None changes what a program means, and every build has its lines."""
_PASSES_ON = "-Xcompiler|--compiler-options|-Xptxas|--ptxas-options|-Xlinker|--linker-options|-Xnvlink|-Xcudafe"
_LONG_NAMES = {"I": "include-path", "D": "define-macro", "U": "undefine-macro", "l": "library", "L": "library-path"}
_HOST_FLAG = re.compile(
    r"-(?:fopenmp|pthread|fPIC|fpermissive|W[\w=-]+|O[0-3s]|D\w+(?:=.*)?|g|m[\w.=-]+)"
    r"|-f(?:fast-math|unroll-loops|no-strict-aliasing|no-omit-frame-pointer|pic|PIE)|-Ofast|-pedantic|-std=[cgnu+]+\d\d"
)
_ALSO_BARE = ("-fopenmp", "-pthread", "-fPIC", "-Wall", "-Wextra")
"""CMake has nvcc pass these on to the host's compiler."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise WarpgradeError(f"{message[0].upper()}{message[1:]}.")


def read_command(words: Sequence[str]) -> tuple[tuple[Path, ...], BuildFlags]:
    """The source files, and the flags."""
    # argparse would take the second word of `-Xcompiler -fopenmp` for a flag of ours.
    joined = re.sub(rf"(?<![^\0])({_PASSES_ON})\0", r"\1=", "\0".join(words)).split("\0")
    given, rest = _parser().parse_known_args([word for word in joined if word and word not in _IGNORED.split()])
    host = [flag for listed in given.host for flag in re.split("[, ]+", listed.strip())]
    host += [word for word in rest if word in _ALSO_BARE]
    rest = [word for word in rest if word not in _ALSO_BARE]
    unknown = [word for word in rest if word.startswith("-")] + [f for f in host if not _HOST_FLAG.fullmatch(f)]
    if unknown:
        raise WarpgradeError(f"The flag {unknown[0]} is not one that `run` takes. Its --help lists them.")
    if other := next((word for word in rest if not word.endswith(SOURCES)), None):
        raise WarpgradeError(f"{other} is no .cu, .cpp or .c file. A program's own arguments go after --.")
    if not rest:
        raise WarpgradeError("Name the program's .cu, .cpp and .c files.")
    levels = [int(level) for level in re.findall(r"(?:sm|compute)_(\d+)", " ".join(given.architectures))]
    for_all = [*(f"-D{each}" for each in given.D), *(f"-U{each}" for each in given.U), *["-w"] * given.w]
    for_all += [f"-O{given.O}"] * bool(given.O) + [f"-std={given.std}"] * bool(given.std)
    for_cuda = [f"--{name}" for name in _SWITCHES if getattr(given, name.replace("-", "_"))]
    for_cuda += [f"--{name}={value}" for name in _ARITHMETIC if (value := getattr(given, name.replace("-", "_")))]
    return tuple(dict.fromkeys(map(Path, rest))), BuildFlags(
        architecture=80 if max(levels, default=80 * bool(given.architectures)) >= 80 else 75,
        include_folders=tuple(Path(each) for listed in given.I for each in listed.split(",")),
        for_all=(*for_all, *(f"-Xcompiler={flag}" for flag in host)),
        for_cuda=(*for_cuda, f"--default-stream={given.default_stream}"),
        for_linker=("-fopenmp",) if "-fopenmp" in host or "gomp" in given.l else (),
        is_relocatable=given.rdc == "true",
    )


def _parser() -> _Parser:
    parser = _Parser(add_help=False, allow_abbrev=False)
    for letter, name in _LONG_NAMES.items():
        parser.add_argument(f"-{letter}", f"--{name}", dest=letter, action="append", default=[])
    parser.add_argument("-isystem", "--system-include", dest="I", action="append")
    for name in _ARITHMETIC:
        parser.add_argument(f"--{name}", f"-{name}", choices=["true", "false"])
    for name in _SWITCHES:
        parser.add_argument(f"--{name}", f"-{name}", action="store_true")
    targets = ("-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code")
    parser.add_argument(*targets, dest="architectures", action="append", default=[])
    parser.add_argument("-Xcompiler", "--compiler-options", dest="host", action="append", default=[])
    parser.add_argument("-std", "--std", choices=[f"c++{year}" for year in ("11", "14", "17", "20")])
    parser.add_argument("-rdc", "--relocatable-device-code", dest="rdc", choices=["true", "false"])
    parser.add_argument("--default-stream", "-default-stream", choices=["legacy", "per-thread"], default="legacy")
    parser.add_argument("-O", "--optimize", dest="O", choices=list("0123"))
    parser.add_argument("-w", "--disable-warnings", dest="w", action="store_true")
    parser.add_argument(*_IGNORED_WITH_A_VALUE.split(), dest="ignored")
    return parser
