"""Answers what the student's process sends."""

import re
import signal

from worker.cudart import crashes, wire
from worker.cudart.calls.table import answer
from worker.cudart.context import Context
from worker.cudart.errors import Declined, Halt, Rejected
from worker.cudart.pages import Opened
from worker.cudart.process import Garbled, Signalled
from worker.engine import Ending, NoRoom, NotInBuild

_CHANGES_NO_DATA = (
    *("cudaFree", "cudaStreamDestroy", "cudaEventDestroy", "cudaHostUnregister", "cudaHostRegister"),
    *("cudaSetDevice", "cudaEventElapsedTime", "cudaFuncSetCacheConfig", "cudaDeviceSet"),
)
_NEEDS_THE_DEVICE = re.compile("cuda(?!GetError|DeviceReset|CreateChannelDesc)|__cudaLaunch")
_SINGLE_STEPS, _SINGLE_STEPS_A_CASE = 4096, 256
"""How often a page that unfinished work shares with the host is closed again, so that the next touch is seen too."""
STOPS = (Halt, Signalled, NoRoom, MemoryError, NotInBuild)
"""What `halt_for` explains."""


def serve(context: Context) -> int:
    """Until the program is ready for its entry to be called. Gives where the arguments go."""
    process, program = context.process, context.program
    most_steps = _SINGLE_STEPS_A_CASE if program.entry else _SINGLE_STEPS
    while True:
        message = process.listen()
        first, *words = message.words
        is_call = message.kind == wire.MessageKind.CALL and first < len(program.build.calls)
        context.thread = message.thread.number
        context.streams.waits.enter(message.thread)
        context.journal.begin(program.build.calls[first] if is_call else "", program.debug.locations(message.frames))
        context.check_calls()
        if message.kind == wire.MessageKind.IDLE:
            return first
        if is_call:
            process.resume(_answer(context, words))
        elif message.kind != wire.MessageKind.SIGNAL:
            raise Garbled
        elif first == signal.SIGSEGV and (opened := context.open_page(message)) is not Opened.NOT_OURS:
            steps = opened is Opened.SHARED and message.can_step and context.single_steps < most_steps
            context.single_steps += steps
            process.resume(steps)
        else:
            raise Signalled(message)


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
    except Declined as declined:
        context.last_errors[context.thread], error = declined.error, declined.error.c_name
        return declined.error
    except Rejected as rejected:
        context.last_errors[context.thread], error = rejected.error, rejected.error.c_name
        journal.note(rejected.finding, has_effects=not name.startswith(_CHANGES_NO_DATA), attempt=rejected.attempt)
        return rejected.error
    finally:
        if context.detail is not None or error:
            journal.step(context.detail or "", error)
