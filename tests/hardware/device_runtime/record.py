"""Records what NVIDIA's device runtime answers to `calls.cu`: python -m tests.hardware.device_runtime.record FILE"""

import subprocess
import sys
import tempfile
from pathlib import Path

from worker.compile.toolchain import find_toolchain

PROGRAM = Path(__file__).with_name("calls.cu")
RECORDING = Path(__file__).with_name("recording.txt")
SECTIONS = 12


def real_answers():
    """What each section prints on this machine's card."""
    toolchain = find_toolchain(None)
    with tempfile.TemporaryDirectory() as folder:
        program, libraries = Path(folder, "calls"), toolchain.nvcc.parents[1] / "lib"
        flags = ["-w", "-rdc=true", "-arch=native", f"-L{libraries}", "-lcudadevrt"]
        subprocess.run([toolchain.nvcc, PROGRAM, *flags, "-o", program], check=True)
        return [subprocess.run([program, str(n)], capture_output=True, text=True).stdout for n in range(SECTIONS)]


def recorded_answers():
    return RECORDING.read_text().split("---\n")[1:]


def main(file):
    asked = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    card = subprocess.check_output(asked, text=True).strip()
    Path(file).write_text("---\n".join([f"{card}, {find_toolchain(None).version}\n", *real_answers()]))


if __name__ == "__main__":
    main(sys.argv[1])
