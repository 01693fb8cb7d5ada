"""Cooperative launches. PyCUDA has none and hides its kernels' handles, so its launch is captured as a graph's node."""

from collections.abc import Callable
from typing import Any

from cuda.bindings import driver

from worker.gpu.bindings import checked


class CooperativeLaunch:
    def __init__(self, launch_in: Callable[[Any], None], stream: Any) -> None:
        """`stream` is PyCUDA's."""
        checked(driver.cuStreamBeginCapture(stream.handle, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED))
        launch_in(stream)
        graph = checked(driver.cuStreamEndCapture(stream.handle))
        (node,) = checked(driver.cuGraphGetNodes(graph, 1))
        value = driver.CUkernelNodeAttrValue()
        value.cooperative = 1
        checked(
            driver.cuGraphKernelNodeSetAttribute(node, driver.CUkernelNodeAttrID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE, value)
        )
        self._executable = checked(driver.cuGraphInstantiate(graph, 0))
        checked(driver.cuGraphDestroy(graph))

    def start(self) -> None:
        """Once only. The driver frees the graph when it has run."""
        checked(driver.cuGraphLaunch(self._executable, 0))
        checked(driver.cuGraphExecDestroy(self._executable))
