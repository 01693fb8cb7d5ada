"""What this machine can grade with."""

from worker.compile.toolchain import Toolchain, find_toolchain
from worker.errors import WarpgradeError
from worker.gpu.access import find_card
from worker.gpu.messages import Card
from worker.sandbox.process import why_unavailable
from worker.settings import WorkerSettings
from worker.value import Value


class Station(Value):
    toolchain: Toolchain
    sandboxed: bool
    card: Card | None = None
    no_card_because: str | None = None


def open_station(settings: WorkerSettings, *, with_card: bool = True) -> Station:
    """Raises WarpgradeError, with the cause, where nothing can be graded or nothing can be confined."""
    sandboxed = settings.sandbox == "on"
    if sandboxed and (cause := why_unavailable()):
        raise WarpgradeError(
            f"Submissions cannot be confined, because {cause}. Unconfined, a submission can read any file that "
            "this user can. To grade all the same, set WARPGRADE_SANDBOX=off."
        )
    toolchain = find_toolchain(settings.nvcc)
    try:
        return Station(
            toolchain=toolchain, sandboxed=sandboxed, card=find_card(sandboxed=sandboxed) if with_card else None
        )
    except WarpgradeError as error:
        return Station(toolchain=toolchain, sandboxed=sandboxed, no_card_because=str(error))
