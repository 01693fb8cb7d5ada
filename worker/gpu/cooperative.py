"""Cooperative launches. PyCUDA has none, and hides its kernels' handles, but one shows in a captured launch."""

import ctypes
from collections.abc import Callable
from typing import Any

from cuda.bindings import driver

from worker.gpu.bindings import checked
from worker.gpu.messages import Request


class CooperativeLaunch:
    def __init__(self, request: Request, launch_in: Callable[[Any], None], stream: Any) -> None:
        """`stream` is PyCUDA's."""
        checked(driver.cuStreamBeginCapture(stream.handle, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED))
        launch_in(stream)
        graph = checked(driver.cuStreamEndCapture(stream.handle))
        (node,) = checked(driver.cuGraphGetNodes(graph, 1))
        self._kernel = driver.CUfunction(int(checked(driver.cuGraphKernelNodeGetParams(node)).func))
        checked(driver.cuGraphDestroy(graph))
        self._request, self._arguments = request, ctypes.create_string_buffer(request.arguments)

    def start(self) -> None:
        request, first = self._request, ctypes.addressof(self._arguments)
        pointers = (ctypes.c_void_p * len(request.offsets))(*(first + offset for offset in request.offsets))
        shape = (*request.grid, *request.block, request.shared_bytes)
        checked(driver.cuLaunchCooperativeKernel(self._kernel, *shape, 0, ctypes.addressof(pointers)))
