"""Running a build on the GPU, through PyCUDA."""

import ctypes
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.hardware.kernels import blank_results, operands_of, shape_of, toolchain
from tests.hardware.recording import Output


def describe():
    """The card, the driver and the compiler."""
    return _in_fresh_process(_describe)


def run(build, architecture):
    """For each probe in turn, its output or what the driver said against it."""
    cubin, outputs = build.cubin(architecture), []
    kernels = [(name, shape_of(p), operands_of(p), blank_results(p)) for name, p in build.kernels.items()]
    while len(outputs) < len(kernels):  # A fault poisons its process, so the rest start again in another.
        outputs += _in_fresh_process(_launch_until_fault, cubin, kernels[len(outputs) :])
    return outputs


def _in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _describe():
    from pycuda import driver

    driver.init()
    device = driver.Device(0)
    major, minor = device.compute_capability()
    return {
        "card": device.name(),
        "architecture": 10 * major + minor,
        "driver_api": driver.get_driver_version(),
        "compiler": toolchain().version,
    }


def _launch_until_fault(cubin, kernels):
    from pycuda import driver

    driver.init()
    context, outputs = driver.Device(0).make_context(), []
    module = driver.module_from_buffer(cubin)
    with tempfile.TemporaryFile(buffering=0) as printed:
        os.dup2(printed.fileno(), 1)  # The driver writes printf's output to this process's own descriptor.
        for name, (grid, block), operands, results in kernels:
            try:
                module.get_function(name)(driver.In(operands), driver.InOut(results), grid=grid, block=block)
            except driver.Error as error:
                outputs.append(str(error))
                break
            ctypes.CDLL(None).fflush(None)
            printed.seek(0)
            outputs.append(Output(results, printed.read().decode()))
            printed.seek(0)
            printed.truncate()
    context.pop()
    return outputs
