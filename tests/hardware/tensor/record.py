"""Records what a card's tensor cores give: python -m tests.hardware.tensor.record FILE"""

import json
import sys
import zlib
from pathlib import Path

import numpy as np

from tests.hardware.kernels import toolchain
from tests.hardware.tensor.probes import PROBES, module

RECORDING = Path(__file__).with_name("recording.json")


def checksums(probe, results):
    """One for each warp of a multiplication, and one for all of any other probe. The values would take megabytes."""
    if probe.name.endswith("f64"):  # Which of several NaNs a double keeps is not defined.
        results = np.where(np.isnan(numbers := results.view(np.float64)), np.nan, numbers)
    start = zlib.crc32(probe.operands, zlib.crc32(probe.code.encode()))
    return " ".join(f"{zlib.crc32(part, start):08x}" for part in (results if probe.factors else [results]))


def on_the_card():
    """Its name, and each probe's results."""
    from pycuda import driver

    driver.init()
    context, outputs = driver.Device(0).make_context(), [probe.blank_results() for probe in PROBES]
    try:
        kernels = driver.module_from_buffer(module(PROBES).encode())
        for n, (probe, results) in enumerate(zip(PROBES, outputs, strict=True)):
            arguments = driver.In(probe.operands), driver.InOut(results)
            kernels.get_function(f"probe{n}")(*arguments, grid=(len(results), 1, 1), block=(32, 1, 1))
    finally:
        context.pop()
    return driver.Device(0).name(), outputs


def main(file):
    card, outputs = on_the_card()
    sums = {probe.name: checksums(probe, results) for probe, results in zip(PROBES, outputs, strict=True)}
    Path(file).write_text(json.dumps({"card": card, "compiler": toolchain().version, "probes": sums}, indent=0) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
