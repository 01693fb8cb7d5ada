"""Finding nvcc and g++, and the files that they need to read."""

import importlib.metadata
import re
import shutil
import subprocess
from pathlib import Path

from worker.model.errors import WarpgradeError
from worker.model.value import Value
from worker.sandbox.policy import MIB, Policy, Privilege, system_libraries

CPU_SECONDS = 30
MEMORY_MIB = 2048
_MAX_TRY_SECONDS = 60


class Toolchain(Value):
    nvcc: Path
    version: str
    host_compiler: Path
    host_version: int
    binutils: dict[str, Path]
    cudart: Path
    """Read only for its names of errors."""
    readable: tuple[Path, ...]
    chosen_seconds: int | None = None

    @property
    def cpu_seconds(self) -> int:
        """For each of the compiler's processes."""
        return self.chosen_seconds or CPU_SECONDS

    def fingerprint(self) -> str:
        """It changes with any package of the toolchain: installing one renews the folders that hold its files."""
        parts = (*self.readable, self.nvcc.parents[1] / "nvvm" / "bin")
        return repr([self.version, *((str(part), part.stat().st_mtime_ns) for part in parts if part.exists())])

    def policy(self, folder: Path) -> Policy:
        return Policy(folder, self.readable, self.cpu_seconds, MEMORY_MIB * MIB, privileges=Privilege.PROCESSES)

    def environment(self) -> dict[str, str]:
        folders = dict.fromkeys(str(tool.parent) for tool in (self.host_compiler, *self.binutils.values()))
        return {"PATH": ":".join(folders)}

    def flags(self) -> list[str]:
        return ["-ccbin", str(self.host_compiler)]


def find_toolchain(nvcc: Path | None) -> Toolchain:
    found = shutil.which("g++")
    if found is None:
        raise WarpgradeError("g++ is not installed, and nvcc needs it. On Debian or Ubuntu: apt install g++")
    host_compiler = Path(found)
    nvcc = nvcc or _installed_nvcc()
    # The nvcc on PATH may be a script or a link; only the real one knows where its toolkit is.
    plan = _ask(nvcc, "-dryrun", "-ccbin", str(host_compiler), "-x", "cu", "-ptx", "/dev/null")
    here = re.search(r"^#\$ _HERE_=(.+)$", plan, re.M)
    version = re.findall(r"-D__CUDACC_VER_(?:MAJOR|MINOR|BUILD)__=(\d+)", plan)[:3]
    if here is None or not version:
        raise WarpgradeError(f"{nvcc} does not answer as nvcc does. Check WARPGRADE_NVCC. It said: {plan[:200]}")
    folder = Path(here[1]).resolve()
    toolkit = [folder.parent / part for part in ("bin", "nvvm", "include", "lib", "targets")]
    told = _ask(host_compiler, "-v", "-E", "-x", "c++", "/dev/null")
    binutils = {name: Path(shutil.which(name) or name) for name in ("as", "ld", "nm")}
    runtimes = (path for place in ("lib", "targets/*/lib") for path in folder.parent.glob(f"{place}/libcudart.so.*"))
    return Toolchain(
        nvcc=folder / "nvcc",
        version=f"nvcc {'.'.join(version)}",
        host_compiler=host_compiler,
        host_version=max(map(int, re.findall(r"^gcc version (\d+)", told, re.M)), default=0),
        binutils=binutils,
        cudart=next(runtimes, Path("libcudart.so")),
        readable=(
            *toolkit,
            *_host_files(host_compiler, told),
            *binutils.values(),
            Path("/bin/sh"),
            *system_libraries(),
        ),
    )


def _installed_nvcc() -> Path:
    for package in importlib.metadata.distributions(name="nvidia-cuda-nvcc"):
        for file in package.files or ():
            if file.name == "nvcc":
                return Path(str(package.locate_file(file)))
    if found := shutil.which("nvcc"):
        return Path(found)
    raise WarpgradeError("nvcc was not found. Reinstall Warpgrade with its dependencies, or set WARPGRADE_NVCC.")


def _host_files(compiler: Path, told: str) -> list[Path]:
    """g++ itself, its preprocessor, its headers and its own libraries."""
    headers = told.partition("#include <...> search starts here:")[2].partition("End of search list")[0]
    preprocessor = re.search(r"^ (\S+)/cc1plus ", told, re.M)
    if preprocessor is None:
        raise WarpgradeError(f"{compiler} cannot compile C++. It said: {told[-200:]}")
    libraries = re.findall(r"^LIBRARY_PATH=([^:\n]+)", told, re.M)
    return [compiler, *map(Path, (preprocessor[1], *libraries, *map(str.strip, headers.strip().splitlines())))]


def _ask(program: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [program, *arguments],
            env={"LC_ALL": "C", "PATH": "/usr/bin:/bin"},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_MAX_TRY_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WarpgradeError(f"The compiler {program} cannot be run: {error}") from None
    return done.stderr
