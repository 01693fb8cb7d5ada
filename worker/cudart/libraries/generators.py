"""NVIDIA's own cuRAND. Its generators for the host need no driver, and give the sequences of those for a card."""

import ctypes
import importlib.metadata
import weakref
from functools import cache

from worker.model.errors import WarpgradeError


@cache
def curand() -> ctypes.CDLL:
    try:
        file = importlib.metadata.distribution("nvidia-curand").locate_file("nvidia/cu13/lib/libcurand.so.10")
        return ctypes.CDLL(str(file))
    except (OSError, importlib.metadata.PackageNotFoundError) as error:
        raise WarpgradeError(f"cuRAND cannot be loaded ({error}). Reinstall Warpgrade with its dependencies.") from None


class Generator:
    def __init__(self, handle: ctypes.c_void_p, *, is_on_host: bool) -> None:
        self._handle, self.is_on_host, self.stream = handle, is_on_host, 0
        """It is on the host if the program asked for that, and so takes the numbers there."""
        weakref.finalize(self, curand().curandDestroyGenerator, handle)

    def call(self, name: str, *arguments: object) -> int:
        return int(getattr(curand(), name)(self._handle, *arguments))
