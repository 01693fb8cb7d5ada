"""Kernels that launch kernels. `tests/hardware/device_runtime` compares the runtime's answers with a card's."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.grading import compiled, simulators_here
from worker.engine import Buffer, DeviceSettings, Ending, Footprint, Launch
from worker.judge.wording import worded
from worker.model.errors import StudentError
from worker.simulator.options import WORK, Budget, Options

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).with_name("parent_kernels.cu").read_text()
FEW_PENDING = DeviceSettings(limits=(0, 0, 0, 0, 200))


@pytest.fixture(scope="module")
def simulators():
    return simulators_here(compiled(SOURCE, flags=["-rdc=true"]))


def run(simulator, kernel, blocks=2, **options):
    """The outcome, and the address and contents of the buffer."""
    simulator.configure(Options(**{"checks_ordering": True} | options))
    simulator.reset()
    address = simulator.allocate(Buffer(name="data", element="int", element_size=4, count=4096), bytes(16384))
    arguments = {"arguments": (address.to_bytes(8, "little"),), "alignments": (8,), "device": FEW_PENDING}
    shape = {"grid": (blocks, 1, 1), "block": (64, 1, 1), "shared_bytes": 0}
    outcome = simulator.launch(Launch(kernel=kernel, wants_footprints=True, **arguments, **shape))
    return outcome, address, np.trim_zeros(np.frombuffer(simulator.read(address, 16384).data, np.int32), "b").tolist()


def line_of(mark):
    return next(n for n, line in enumerate(SOURCE.splitlines(), 1) if line.endswith(f"//! {mark}"))


CORRECT = {
    "barrier_then_launch": (1, [111] * 64),
    "tail_after_every_block": (2, [3] * 128),
    "one_block_one_stream": (2, [64, 64]),
    "atomics_in_any_stream": (2, [128 * 7]),
    "alternate_elements": (2, [1] * 64),
    "last_block_launches": (2, [2, 6, 6]),
    "events_in_a_chain": (2, [7]),
    "heap_for_children": (2, [2] * 8),
    "unset_member": (2, [7]),
    "divide_and_conquer": (2, [1] * 100),
}


@pytest.mark.parametrize(
    ("is_optimised", "options"),
    [(False, {}), (False, {"backwards": True, "threads": 3}), (True, {"checks_ordering": False})],
    ids=["checked", "backwards", "optimised"],
)
@pytest.mark.parametrize("kernel", CORRECT)
def test_correct_code_has_its_result_and_no_finding(simulators, kernel, is_optimised, options):
    blocks, expected = CORRECT[kernel]
    outcome, _, data = run(simulators[is_optimised], kernel, blocks, **options)
    assert (outcome.ending, outcome.noticed) == (Ending.FINISHED, ())
    assert data == expected


@pytest.mark.parametrize(
    ("kernel", "mark", "code", "words"),
    [
        ("one_flag_for_all", "flag", "same-value-race", "both store the same value"),
        ("nothing_to_do", "empty", "api-error", "no blocks"),
        ("thousands", "thousands", "api-error", "more than 200"),
        ("fill", "fill", "api-error", "ignores its value"),
    ],
)
def test_what_does_no_harm_here_is_a_warning(simulators, kernel, mark, code, words):
    (found,) = map(worded, run(simulators[0], kernel, 1)[0].noticed)
    assert (found.code, found.severity, found.line) == (code, "warning", line_of(mark))
    assert words in found.message


MISTAKES = {
    "no_barrier": ("data-race", "Thread 1 of block 0 writes `data[1]`"),
    "reads_result": ("data-race", "or a kernel that it launches, writes it. A launch returns at once"),
    "overwrites_input": ("data-race", "`data[6]`"),
    "other_block": ("data-race", "Blocks run in any order"),
    "no_fence": ("data-race", "Nothing makes thread 0 of block"),
    "race_on_the_heap": ("data-race", "the memory allocated on line"),
    "two_blocks_two_streams": ("stream-race", "Each block has a default stream of its own"),
    "two_values": ("stream-race", "Another launch of `delegate`"),
    "event_too_early": ("stream-race", "The copy, which is queued here, reads `data[0]`"),
    "shared_pointer": ("out-of-bounds", "a pointer into `tile`, which only this block"),
    "local_pointer": ("out-of-bounds", "a pointer into `own`, which only this thread"),
    "freed_at_once": ("out-of-bounds", "only queues the copy"),
    "unset_argument": ("uninitialized-read", "`flags`"),
    "too_many_threads": ("api-error", "cudaErrorInvalidConfiguration"),
    "copy_too_long": ("api-error", "outside its buffer"),
    "endless": ("api-error", "cudaErrorLaunchPendingCountExceeded"),
    "race_in_a_child": ("data-race", "`data[0]`", "racy"),
    "foreign_stream": ("api-error", "not created by this grid", "foreign"),
}


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("kernel", MISTAKES)
def test_a_mistake_is_named_on_its_line(simulators, kernel, backwards):
    code, words, mark = (*MISTAKES[kernel], kernel)[:3]
    errors = [worded(each) for each in run(simulators[0], kernel, backwards=backwards)[0].noticed if each.is_error]
    first = min(errors, key=lambda each: each.code != code)
    assert (first.code, first.line) == (code, line_of(mark))
    assert backwards or words in f"{first.title} {first.message} {first.hint}"


def test_of_too_many_launches_at_one_moment_the_rest_are_refused(simulators):
    outcome, _, data = run(simulators[0], "one_block_one_stream", 4)
    assert [each.kind for each in outcome.noticed] == ["api-error.too-many-pending"]
    assert sum(data) == 200


def test_children_spend_the_budget(simulators):
    assert run(simulators[0], "endless_tail", budget=Budget(WORK // 100))[0].ending is Ending.TOO_BIG


def test_a_call_that_we_lack_is_named(simulators):
    outcome = run(simulators[0], "attributes")[0]
    (found,) = map(worded, outcome.noticed)
    assert (outcome.ending, found.line) == (Ending.UNSUPPORTED, line_of("attributes"))
    assert "`cudaFuncGetAttributes`" in found.message


def test_the_host_hears_which_bytes_the_children_touch(simulators):
    outcome, address, _ = run(simulators[0], "alternate_elements", 1)
    assert outcome.footprints == (Footprint(kind="write", address=address, size=252, bits=b"\x0f" * 32),)


def test_the_profile_counts_the_children(simulators):
    run(simulators[1], "atomics_in_any_stream", 1, checks_ordering=False, profiles=True)
    assert simulators[1].profile("a case").total.global_atomics == 64 * 7


@pytest.mark.parametrize(
    ("statement", "flags", "words"),
    [("child<<<1, 1>>>();", [], "-rdc=true"), ("cudaDeviceSynchronize();", ["-rdc=true"], "cudaStreamTailLaunch")],
)
def test_what_older_tutorials_do_gets_a_hint(statement, flags, words):
    with pytest.raises(StudentError) as raised:
        compiled(f"__global__ void child() {{}}\n__global__ void parent() {{ {statement} }}", flags=flags)
    assert words in worded(raised.value.args[0]).hint
