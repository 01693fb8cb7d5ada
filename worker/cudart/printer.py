"""What kernels print, on its way to the program's standard output."""

from contextlib import suppress

from worker.cudart.process import Garbled, Gone, HostProcess, Signalled, Stuck
from worker.model.limits import MIB


class Printer:
    """As on a card, the text appears when the host next waits, and so after what the host prints meanwhile."""

    def __init__(self, process: HostProcess) -> None:
        self._process = process
        self._held: list[str] = []
        self._size = 0

    def add(self, text: str) -> None:
        self._held.append(text)
        self._size += len(text)
        if self._size > MIB:
            self.flush()

    def flush(self) -> None:
        if self._held:
            text, self._held, self._size = "".join(self._held), [], 0
            self._process.print(text)

    def flush_at_a_stop(self) -> None:
        if self._held:
            with suppress(Gone, Stuck, Garbled, Signalled):
                self.flush()
            self._process.flush_after_a_crash()
