"""One function, decoded into blocks that are numbered in the order in which they are best run."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from worker.model.source import Location
from worker.ptx.syntax import Author, Function, Instruction, Scope
from worker.simulator.program import flow
from worker.simulator.program.operands import Activation, Operation
from worker.simulator.program.program import Program
from worker.simulator.program.steps import BasicBlock, Branch, Convergence, Decoded, Leave, Op, OpKind, Step, ValueUse
from worker.simulator.program.types import PRED

_ACCESSES = (OpKind.LOAD, OpKind.STORE, OpKind.ATOMIC)


@dataclass(frozen=True)
class Unset:
    name: str
    declared_on: Location | None
    first_use: Location | None


class Routine:
    def __init__(self, program: Program, function: Function, decode: Callable[[Operation], Decoded]) -> None:
        self.activation = Activation(program, function)
        self.parameters = tuple(map(self.activation.passed, function.parameters))
        self.results = tuple(map(self.activation.passed, function.results))
        self.blocks = _in_order(_join_latches(self._cut(function.body or (), decode)))

        self.steps = steps = [step for block in self.blocks for step in (*block.steps, block.end)]
        flow.mark_uses(steps)
        flow.mark_liveness(self.blocks, {r for step in steps for r in step.writes} | set(self.activation.names))
        for block in self.blocks:
            if loads := [step for step in block.steps if step.is_load]:
                counts = Counter(step.instruction.location for step in loads)
                for step in loads:
                    step.has_sibling = counts[step.instruction.location] > 1
            if program.module.is_debug:
                self._find_terms(block)
        ends = [block.end for block in self.blocks if not isinstance(block.end, Branch)]
        self.kept = {each.register for each in (*self.parameters, *self.results) if each.register is not None}
        """The registers that outlive a block, or that threads hold while they wait."""
        self.kept.update(*(block.live for block in self.blocks), *(end.ops[-1].sources for end in ends))
        self.kept.update(*(end.writes for end in ends))
        variables = function.body[0].scope.variables.values() if function.body else ()
        self.stack_bytes = sum(each.size for each in variables if each.space == "local")
        is_students = function.name.startswith("_Z") or any(step.instruction.location for step in steps)
        self.is_maths = not is_students and any(isinstance(step, Branch) and step.reads for step in steps)
        """It is one of libdevice's, such as `sinf`. Its branches and tables are only its way of computing a result."""
        unset = self.blocks[0].live - {passed.register for passed in self.parameters}
        self.unset = {register: self._describe(register, steps) for register in sorted(unset)}
        """Registers that some path reads before it writes them; None for those that are not the student's."""

    def _find_terms(self, block: BasicBlock) -> None:
        """Under -G an element's address is the array's plus a term for each index, all in the block that uses it."""
        makers: dict[int, Step] = {}
        for step in block.steps:
            register = next((op.sources[0] for op in step.ops if op.kind in _ACCESSES), -1)
            while (maker := makers.get(register)) and maker.instruction.name == "add.s64" and len(step.terms) < 8:
                register, term = maker.ops[-1].sources
                step.terms = ((term, self._scale(makers.get(term))), *step.terms)
            makers.update(dict.fromkeys(step.writes, step))

    def _scale(self, maker: Step | None) -> int | None:
        if maker is None or not maker.instruction.name.startswith(("shl.", "mul.")) or len(maker.reads) != 2:
            return None
        factor = self.activation.constants.get(maker.reads[1])
        return 1 << factor % 64 if factor is not None and maker.instruction.name.startswith("shl.") else factor

    def _describe(self, register: int, steps: list[Decoded]) -> Unset | None:
        activation, copies, uses = self.activation, [register], []
        for copy in copies:
            for step in (step for step in steps if copy in step.reads):
                if step.instruction.name.startswith("mov."):
                    copies += [written for written in step.writes if written not in copies]
                elif step.instruction.location:
                    uses.append(step.instruction.location)
        first_use = min(uses, default=None)
        for copy in copies:
            if found := activation.program.debug.registers.get(
                (activation.function.name, activation.names.get(copy, ""))
            ):
                return Unset(found.name, found.location, first_use)
        authors = {step.instruction.author for step in steps}
        return Unset("", None, first_use) if Author.STUDENT in authors and Author.LIBRARY not in authors else None

    def _cut(self, body: tuple[Instruction, ...], decode: Callable[[Operation], Decoded]) -> list[BasicBlock]:
        last = body[-1] if body else Instruction("", (), None, Scope(None), None, Author.CALLER)
        body = (*body, replace(last, name="ret", operands=(), guard=None))
        decoded = [decode(Operation(instruction, self.activation)) for instruction in body]
        leaders = {label for step in decoded if isinstance(step, Branch) for label in step.labels}

        # Positions are tripled, so that a block can start after an instruction's guard, or after its wait.
        blocks: dict[int, BasicBlock] = {}
        start, steps = 0, list[Step]()

        def close(end: Decoded, successors: tuple[int, ...], resume: int, length: int = 1) -> None:
            nonlocal start, steps
            blocks[start] = BasicBlock(steps, end, successors, len(steps) + length)
            start, steps = resume, []

        for position, (instruction, step) in enumerate(zip(body, decoded, strict=True)):
            here, following = 3 * position, 3 * position + 3
            if start < here and position in leaders:
                close(Branch.always(body[position - 1]), (here,), here, 0)
            if instruction.guard:
                is_jump = isinstance(step, Branch) and not step.reads
                taken = 3 * step.labels[0] if isinstance(step, Branch) and is_jump else here + 1
                guard = Operation(instruction, self.activation)
                predicate = guard.source(replace(instruction.guard, negated=False), PRED)
                end = guard.ending(Op(OpKind.BRANCH, (), (predicate,), (False,)))
                fork = Branch(**end, effect=ValueUse.USED | ValueUse.BRANCH)
                targets = (taken, following) if instruction.guard.negated else (following, taken)
                close(fork, targets, following if is_jump else here + 1, int(is_jump))
                if is_jump:
                    continue
            if isinstance(step, Step):
                if step.needs_whole_warp:
                    all_lanes = Operation(instruction, self.activation).constant(-1)
                    close(Convergence.before(instruction, all_lanes), (here + 2,), here + 2, 0)
                steps.append(step)
                if instruction.guard:
                    close(Branch.always(instruction), (following,), following, 0)
            elif isinstance(step, Branch):
                close(step, tuple(3 * label for label in step.labels), following)
            else:
                close(step, () if isinstance(step, Leave) else (following,), following)
        return _renumbered(blocks, list(blocks))


def _join_latches(blocks: list[BasicBlock]) -> list[BasicBlock]:
    """Gives each loop one way back, so that threads which `continue` wait there for the rest."""
    for header, latches in flow.back_edges([block.successors for block in blocks]).items():
        if len(latches) > 1:
            for latch in latches:
                blocks[latch].successors = tuple(len(blocks) if t == header else t for t in blocks[latch].successors)
            blocks.append(BasicBlock([], Branch.always(blocks[max(latches)].end.instruction), (header,), 0))
    return blocks


def _in_order(blocks: list[BasicBlock]) -> list[BasicBlock]:
    return _renumbered(dict(enumerate(blocks)), flow.schedule_order([block.successors for block in blocks]))


def _renumbered(blocks: dict[int, BasicBlock], order: list[int]) -> list[BasicBlock]:
    numbers = {old: new for new, old in enumerate(order)}
    return [replace(blocks[old], successors=tuple(numbers[t] for t in blocks[old].successors)) for old in order]
