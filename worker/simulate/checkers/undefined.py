"""Values that nobody defined: unwritten memory, variables never set, shuffles from absent lanes."""

from collections.abc import Iterable

from worker.report.causes import Noticed
from worker.report.findings import Code, Finding
from worker.simulate.checkers.base import Checker, element, on_line, other_lines, sentence, variable
from worker.simulate.machine.events import Access, Origin, Source, Use
from worker.simulate.machine.shape import Shape
from worker.simulate.machine.stops import Stop
from worker.simulate.program.addresses import Space

_EFFECTS = {
    "branch": "decides what happens",
    "address": "goes into an address",
    "output": "ends up in the output, stored",
    "printf": "is printed",
}
_MEMORY_HINT = "Memory does not start as zeros. Which thread should write this place first, and does it for every `n`?"


class UndefinedValues(Checker):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self._noticed: dict[object, Noticed] = {}

    def on_unwritten_read(self, access: Access, position: int) -> None:
        allocation, line = access.allocation, access.site.line
        if (subject := variable(allocation)) in self._noticed:
            return
        place = element(allocation, int(access.positions[position]) % allocation.stride)
        luck = "an earlier block" if allocation.space is Space.SHARED else "an earlier program"
        finding = Finding(
            code=Code.UNINITIALIZED_READ,
            line=line,
            related_lines=other_lines(line, *access.site.lines),
            title=f"{place} is read before it is written",
            message=f"{sentence(self.name(int(access.threads[position])))} reads {place}, which no thread has written. "
            f"On a GPU it holds whatever {luck} left there; often that is zero, and hides the mistake.",
            hint=_MEMORY_HINT,
        )
        self._noticed[subject] = Noticed(finding=finding, subject=subject, time=access.time)

    def on_undefined_use(self, time: int, origin: Origin, use: Use, line: int | None, thread: int | None) -> None:
        subject = f"`{origin.name}`" if origin.name else ""
        if (subject or origin) in self._noticed:
            return
        blamed = origin.line or line
        effect = f"{_EFFECTS[use]} {on_line(line, blamed)}" + ("" if thread is None else f", in {self.name(thread)}")
        code = Code.UNINITIALIZED_READ
        if origin.source is Source.ABSENT_LANE:
            code, title = Code.WARP_MASK, "a value is shuffled from a lane that takes no part"
            message = (
                "This shuffle reads from a lane that is outside the mask or has left. The result is "
                f"garbage, and it {effect}."
            )
            hint = "In a warp that is not full, which lanes have a partner? The others must discard what they receive."
        elif origin.source is Source.ENDED_VARIABLE:
            title = f"{subject or 'a variable'} is used after its function has returned"
            message = f"This reads {subject or 'a variable'} through a pointer, but it is gone. That garbage {effect}."
            hint = "A local variable ends with its function. Can the function return the value itself?"
        elif origin.source is not Source.MEMORY:
            title = f"{subject or 'a variable'} is used before it is set"
            declared = f", declared {on_line(origin.declared_on, blamed)}," if origin.declared_on else ""
            message = f"{subject or 'A variable'}{declared} is read here with no value in it. That garbage {effect}."
            hint = "Local variables do not start as zero. Is this one set on every path that leads here?"
            if origin.source is Source.LOCAL_ARRAY:
                hint = (
                    "An array without `__shared__` is one thread's own, and does not start as zeros. "
                    "Does this very thread set each element that it reads?"
                )
        else:
            title = f"{subject or 'memory'} is read before it is written"
            message, hint = (
                f"This copies a part of {subject or 'memory'} that no thread has written. That garbage {effect}.",
                _MEMORY_HINT,
            )
        related = other_lines(blamed, None if origin.source is Source.MEMORY else origin.declared_on, line)
        finding = Finding(code=code, line=blamed, related_lines=related, title=title, message=message, hint=hint)
        self._noticed[subject or origin] = Noticed(finding=finding, subject=subject, time=time)

    def conclude(self, time: int, stop: Stop | None) -> Iterable[Noticed]:
        return self._noticed.values()
