"""Records what the programs here print with NVIDIA's own runtime and libraries on a card.

python -m tests.hardware.libraries.record FOLDER
"""

import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

from worker.compile.toolchain import find_toolchain

FOLDER = Path(__file__).parent
PROGRAMS = ("arrays", "fetches", "surfaces", "cublas", "curand")


def real_output(name):
    """Without the complaints that cuBLAS prints. The toolkit must have both libraries."""
    with tempfile.TemporaryDirectory() as folder:
        program, libraries = Path(folder, name), [f"-l{name}"] * name.startswith("cu")
        command = [find_toolchain(None).nvcc, FOLDER / f"{name}.cu", "-w", "-arch=compute_75", *libraries]
        subprocess.run([*command, "-o", program], check=True)
        lines = subprocess.check_output(program, text=True).splitlines()
    return [line for line in lines if not line.startswith(" ** On entry")]


def recorded_output(name):
    return lzma.decompress((FOLDER / f"{name}.txt.xz").read_bytes()).decode().splitlines()[1:]


def main(folder):
    card = subprocess.check_output(
        ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], text=True
    )
    for name in PROGRAMS:
        lines = [f"{card.strip()}, {find_toolchain(None).version}", *real_output(name)]
        Path(folder, f"{name}.txt.xz").write_bytes(lzma.compress("\n".join([*lines, ""]).encode()))


if __name__ == "__main__":
    main(sys.argv[1])
