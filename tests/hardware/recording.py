"""What a card gave for one suite. The file is a line of JSON and then the results, compressed together."""

import json
import lzma
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.hardware.agreement import difference
from tests.hardware.kernels import blank_results, operands_of
from tests.hardware.values import KINDS

FOLDER = Path(__file__).with_name("recordings")


class StaleRecording(Exception):
    pass


@dataclass(frozen=True)
class Output:
    results: np.ndarray
    printed: str = ""


def save(folder, suite, made_with, outputs):
    """`outputs` holds a build, a probe and its output for each launch."""
    index, data = {}, []
    for build, probe, output in outputs:
        columns = [column.astype(dtype) for column, dtype in zip(output.results.T, _dtypes(probe), strict=True)]
        data.append(b"".join(column.tobytes() for column in columns))
        index[build.digest(probe)] = (len(data[-1]), output.printed)
    assert len(index) == len(data), f"{suite.name} has the same probe twice"
    header = json.dumps({"made_with": made_with, "index": index}).encode()
    (folder / f"{suite.name}.xz").write_bytes(lzma.compress(b"".join([header, b"\n", *data]), preset=9))


class Recording:
    def __init__(self, suite, folder=FOLDER):
        header, _, data = lzma.decompress((folder / f"{suite.name}.xz").read_bytes()).partition(b"\n")
        header, start = json.loads(header), 0
        self.made_with = header["made_with"]
        self._entries = {
            digest: (data[start : (start := start + size)], printed)
            for digest, (size, printed) in header["index"].items()
        }

    def output(self, build, probe):
        if (entry := self._entries.get(build.digest(probe))) is None:
            raise StaleRecording(f"No card has run `{probe.name}` as it is now. See tests/hardware/README.md.")
        (data, printed), results, start = entry, blank_results(probe), 0
        for column, dtype in zip(results.T, _dtypes(probe), strict=True):
            column[:] = np.frombuffer(data, dtype, len(column), start)
            start += len(column) * dtype.itemsize
        return Output(results, printed)

    def differences(self, build, outputs):
        """In words, for each probe whose output does not agree with this."""
        pairs = zip(build.kernels.values(), outputs, strict=True)
        found = (difference(probe, operands_of(probe), self.output(build, probe), output) for probe, output in pairs)
        return [text for text in found if text]


def _dtypes(probe):
    return [np.dtype(f"<u{KINDS[kind].bits // 8}") for kind in probe.results]
