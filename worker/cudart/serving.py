"""Answers what the student's process sends."""

import re
import signal

from worker.cudart import crashes, wire
from worker.cudart.calls.table import answer
from worker.cudart.context import Context
from worker.cudart.errors import Declined, Halt, Postponed, Rejected
from worker.cudart.faults import open_page
from worker.cudart.pages import OPEN, READ_ONLY, Opened
from worker.cudart.process import Garbled, Signalled
from worker.cudart.refusals import Refusal, depends_on_the_machine
from worker.engine import Ending, NoRoom, NotInBuild

_CHANGES_NO_DATA = (
    *("cudaFree", "cudaStreamDestroy", "cudaEventDestroy", "cudaHostUnregister", "cudaHostRegister"),
    *("cudaSetDevice", "cudaEventElapsedTime", "cudaFuncSetCacheConfig", "cudaDeviceSet"),
)
_NEEDS_THE_DEVICE = re.compile("cuda(?!GetError|DeviceReset|CreateChannelDesc)|__cudaLaunch")
_NEEDS_HELD_WORK_DONE = re.compile(
    r"cuda(?:Free|DeviceSynchronize|DeviceReset|HostUnregister|Destroy|MemPool|GraphExec|Graph\w*(?:Destroy|SetEnabled))"
    "|cublas|curand"
)
"""These may wait for every stream, or change what work in any of them will use."""
_SINGLE_STEPS, _SINGLE_STEPS_A_CASE = 4096, 256
"""How often a page that unfinished work shares with the host is closed again, so that the next touch is seen too."""
STOPS = (Halt, Signalled, NoRoom, MemoryError, NotInBuild)
"""What `halt_for` explains."""


def serve(context: Context) -> int:
    """Until the program is ready for its entry to be called. Gives where the arguments go."""
    process, program = context.process, context.program
    process.on_fault = lambda message: open_page(context, message, may_step=False) is not Opened.NOT_OURS
    most_steps = _SINGLE_STEPS_A_CASE if program.entry else _SINGLE_STEPS
    while True:
        message = process.listen()
        first, *words = message.words
        is_call = message.kind == wire.MessageKind.CALL and first < len(program.build.calls)
        context.thread = message.thread.number
        context.streams.waits.enter(message.thread)
        context.journal.begin(program.build.calls[first] if is_call else "", program.debug.locations(message.frames))
        context.check_calls()
        if _is_premature(context, message):
            process.postpone()
        elif message.kind == wire.MessageKind.IDLE:
            return first
        elif is_call and message.thread.runs_host_function:
            raise Halt.because("api-error.in-host-function")
        elif is_call:
            try:
                process.resume(_answer(context, words))
            except Postponed:
                process.postpone()
        elif message.kind == wire.MessageKind.RETURNED and context.backlog.is_blocked:
            context.end_host_function()
            context.backlog.resume()
            process.resume(0)
        elif message.kind != wire.MessageKind.SIGNAL:
            raise Garbled
        elif (
            first != signal.SIGSEGV
            or (opened := open_page(context, message, may_step=message.can_step)) is Opened.NOT_OURS
        ):
            raise Signalled(message)
        elif isinstance(opened, range):
            process.repeat_within(opened, READ_ONLY if message.touch == "read" else OPEN)
        else:
            steps = opened is Opened.SHARED and message.can_step and context.single_steps < most_steps
            context.single_steps += steps
            process.resume(steps)


def _is_premature(context: Context, message: wire.Message) -> bool:
    """Whether it has to wait for a host function. The program's end does, so that the work behind that is checked."""
    if not context.backlog.is_blocked or message.thread.runs_host_function:
        return False
    if context.journal.name == "__cudaUnregisterFatBinary":
        return context.backlog.has_work
    return message.kind == wire.MessageKind.IDLE or bool(_NEEDS_HELD_WORK_DONE.match(context.journal.name))


def halt_for(context: Context, stop: BaseException) -> Halt:
    match stop:
        case Halt():
            return stop
        case Signalled():
            number, address, *_ = stop.message.words
            context.process.flush_after_a_crash()
            call = context.journal.name or None
            return crashes.signalled(number, address, context.blocks.find(address), call, context.program.limits)
        case NotInBuild():
            return Halt.because("unsupported.not-in-every-build")
    return Halt(Ending.TOO_BIG)


def _answer(context: Context, words: list[int]) -> int:
    journal, error = context.journal, None
    name, context.detail = journal.name, None
    try:
        if context.lasting_error and _NEEDS_THE_DEVICE.match(name):
            raise Declined(context.lasting_error)
        return answer(context, name, words)
    except Postponed:
        context.detail = None
        raise
    except Declined as declined:
        context.last_errors[context.thread], error = declined.error, declined.error.c_name
        context.refusals.replace_last_error(context.thread)
        return declined.error
    except Rejected as rejected:
        context.last_errors[context.thread], error = rejected.error, rejected.error.c_name
        finding, has_effects = rejected.finding, not name.startswith(_CHANGES_NO_DATA)
        key = journal.note(finding, has_effects=has_effects, attempt=rejected.attempt)
        context.refusals.replace_last_error(context.thread)
        if depends_on_the_machine(finding):
            is_read = context.program.uses_result(journal.location, journal.name)
            context.refusals.add(key, context.thread, Refusal(finding, context.participation.launches, is_read))
        return rejected.error
    finally:
        if context.detail is not None or error:
            journal.step(context.detail or "", error)
