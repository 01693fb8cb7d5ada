"""What each PTX instruction means, as ops of the core. One family a file, written from the PTX ISA."""

from worker.simulator.instructions import (  # noqa: F401  # Importing a family enters it in the table.
    async_copy,
    atomic,
    bits,
    compare,
    control,
    convert,
    floating,
    half,
    integer,
    load_store,
    move,
    tensor,
    texture,
    warp,
)
from worker.simulator.instructions.table import DECODERS
from worker.simulator.program.operands import Operation
from worker.simulator.program.program import Unsupported
from worker.simulator.program.steps import Decoded, Op, OpKind, Step


def decode(operation: Operation) -> Decoded:
    """An instruction that we lack stops the launch only if a thread reaches it."""
    last_type = operation.type_names[-1] if operation.type_names else None
    decoder = DECODERS.get((operation.opcode, last_type)) or DECODERS.get((operation.opcode, None))
    try:
        if decoder is None or operation.instruction.operands is None:
            raise operation.unsupported()
        decoded = decoder(operation)
        if operation.modifiers:
            raise operation.unsupported()
    except Unsupported as stop:
        return Step(instruction=operation.instruction, ops=[Op(OpKind.REFUSE)], refusal=stop.what)
    except (IndexError, ValueError):  # Too few operands or types, or a literal that does not fit.
        return Step(instruction=operation.instruction, ops=[Op(OpKind.REFUSE)])
    return decoded
