"""What travels between the course and its workers, as JSON."""

from typing import Annotated, Final, Literal

from pydantic import Field, TypeAdapter, ValidationError

from worker import __version__
from worker.model.fingerprint import Fingerprint
from worker.model.playground import PlaygroundJob
from worker.model.program import ProgramReport
from worker.model.report import Report
from worker.model.timing import Timing
from worker.model.value import Value
from worker.service.fingerprinting import FingerprintJob
from worker.service.job import Job

FORMAT: Final = 5
"""Goes up when an older worker would misread a job."""

HEARTBEAT_SECONDS = 2.0


class Lease(Value):
    """The right to report on one run. The token is new each time the run is sent."""

    run: int = Field(ge=1, lt=2**31)
    token: str = Field(pattern=r"^[0-9a-f]{32}$")
    kind: Literal["run", "playground", "fingerprint"] = "run"


class Envelope(Value):
    """The part of a delivery that no format may change, so that any worker can refuse any job."""

    format: int = FORMAT
    lease: Lease


class Delivery(Envelope):
    job: Job


class PlaygroundDelivery(Envelope):
    job: PlaygroundJob


class FingerprintDelivery(Envelope):
    job: FingerprintJob


AnyDelivery = Delivery | PlaygroundDelivery | FingerprintDelivery
_DELIVERIES: dict[str, type[AnyDelivery]] = {
    "run": Delivery,
    "playground": PlaygroundDelivery,
    "fingerprint": FingerprintDelivery,
}


class Started(Value):
    kind: Literal["started"] = "started"
    lease: Lease


class Alive(Value):
    kind: Literal["alive"] = "alive"
    lease: Lease


class Done(Value):
    kind: Literal["done"] = "done"
    lease: Lease
    report: Report


class Timed(Value):
    kind: Literal["timed"] = "timed"
    lease: Lease
    timing: Timing | None


class Played(Value):
    kind: Literal["played"] = "played"
    lease: Lease
    report: ProgramReport


class Fingerprinted(Value):
    kind: Literal["fingerprinted"] = "fingerprinted"
    lease: Lease
    fingerprint: Fingerprint


class GaveWay(Value):
    """A playground's program was ended for graded work. It is to be run again later."""

    kind: Literal["gave-way"] = "gave-way"
    lease: Lease


class Dropped(Value):
    """No report will come of this lease, so there is no need to wait for it to run out."""

    kind: Literal["dropped"] = "dropped"
    lease: Lease
    cause: str


class Hello(Value):
    """A worker's sign of life, with what it can take."""

    kind: Literal["hello"] = "hello"
    format: int = FORMAT
    worker: str
    slots: int = Field(ge=0)
    card: str | None
    warpgrade: str = __version__


RunEvent = Started | Alive | Done | Timed | Played | Fingerprinted | GaveWay | Dropped
Event = RunEvent | Hello
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


class Malformed(Exception):
    """A message that this version cannot read. The text quotes none of it, since jobs hold secrets."""

    def __init__(self, cause: str, lease: Lease | None = None) -> None:
        super().__init__(cause)
        self.lease = lease


def read_delivery(message: str) -> AnyDelivery:
    try:
        envelope = Envelope.model_validate_json(message)
    except ValidationError as error:
        raise Malformed(f"The job has no readable lease ({_first_problem(error)}).") from None
    if envelope.format != FORMAT:
        raise Malformed(
            f"The job is in format {envelope.format}, but this worker (Warpgrade {__version__}) reads format {FORMAT}.",
            envelope.lease,
        )
    try:
        return _DELIVERIES[envelope.lease.kind].model_validate_json(message)
    except ValidationError as error:
        raise Malformed(f"The worker could not read the job ({_first_problem(error)}).", envelope.lease) from None


def read_event(message: bytes) -> Event:
    try:
        return _EVENT.validate_json(message)
    except ValidationError as error:
        raise Malformed(f"Warpgrade {__version__} cannot read this event ({_first_problem(error)}).") from None


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc'])) or 'message'}: {problem['type']}"
