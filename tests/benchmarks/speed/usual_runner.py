"""The usual grader's one process: it runs an exercise's cases on the card, and exits with 86 at a wrong output.

It imports nothing of Warpgrade's, so it pays for nothing but NumPy and PyCUDA.
"""

import os
import re
import sys
import tomllib
import types
from pathlib import Path

import numpy as np
import pycuda.driver as driver

_UNWRITTEN = 0x7B


def fail():
    os._exit(86)


class Array:
    def __init__(self, values):
        self.like, self.memory = values, driver.to_device(values)

    @property
    def values(self):
        return driver.from_device_like(self.memory, self.like)

    @property
    def written(self):
        """Harnesses ask only to choose a hint."""
        return np.ones(self.like.shape, np.bool_)


class Trial:
    def __init__(self, kernel):
        self._kernel, self.rng = kernel, np.random.default_rng(1)

    def input(self, name, values):
        return Array(np.array(values))

    inout = input

    def output(self, name, dtype, count):
        return Array(np.full(count * np.dtype(dtype).itemsize, _UNWRITTEN, np.uint8).view(dtype))

    def launch(self, *arguments, grid, block, shared_bytes=0):
        given = [each.memory if isinstance(each, Array) else np.int32(each) for each in arguments]
        self._kernel.set_attribute(driver.function_attribute.MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes)
        self._kernel(*given, grid=(grid, 1, 1), block=(block, 1, 1), shared=shared_bytes)
        driver.Context.synchronize()

    def expect(self, array, expected, hint=None):
        if not np.array_equal(array.values, expected):
            fail()

    def expect_value(self, name, received, expected, hint=None):
        if received != expected:
            fail()


def main(exercise, cubin, sizes):
    settings = tomllib.loads((exercise / "exercise.toml").read_text())
    name = re.search(r"(\w+)\(", settings["signature"])[1]
    symbols = re.findall(r"\.nv\.constant0\.(\w+)", cubin.decode("latin-1"))
    wanted = [symbol for symbol in symbols if symbol == name or re.match(rf"_Z\w*?{len(name)}{name}[EP]", symbol)]
    if not wanted:
        fail()
    sys.modules["worker.harness"] = types.SimpleNamespace(Trial=Trial)
    exec((exercise / "harness.py").read_text(), harness := {})
    driver.init()
    context = driver.Device(0).make_context()
    try:
        for case in settings["cases"]:
            if case.get("size", "small") in sizes:
                harness["run"](Trial(driver.module_from_buffer(cubin).get_function(wanted[0])), **case["params"])
    except driver.Error:
        fail()
    context.pop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).read_bytes(), sys.argv[3:])
