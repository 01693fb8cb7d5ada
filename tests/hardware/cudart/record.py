"""Records what NVIDIA's own runtime answers to each program here: python -m tests.hardware.cudart.record FOLDER"""

import subprocess
import sys
import tempfile
from pathlib import Path

from worker.compile.toolchain import find_toolchain

HERE = Path(__file__).parent
SECTIONS = {"calls": 10, "graphs": 7}


def real_answers(name):
    """What each section prints, linked against cudart and run on this machine's card."""
    toolchain = find_toolchain(None)
    with tempfile.TemporaryDirectory() as folder:
        program, libraries = Path(folder, "calls"), toolchain.nvcc.parents[1] / "lib"
        source = HERE / f"{name}.cu"
        subprocess.run([toolchain.nvcc, source, "-w", "-arch=compute_75", f"-L{libraries}", "-o", program], check=True)
        return [subprocess.run([program, str(n)], capture_output=True, text=True).stdout for n in range(SECTIONS[name])]


def recorded_answers(name):
    return (HERE / f"{name}.txt").read_text().split("---\n")[1:]


def main(folder):
    card = subprocess.check_output(
        ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], text=True
    )
    for name in SECTIONS:
        parts = [f"{card.strip()}, {find_toolchain(None).version}\n", *real_answers(name)]
        Path(folder, f"{name}.txt").write_text("---\n".join(parts))


if __name__ == "__main__":
    main(sys.argv[1])
