"""What is checked and counted of the tensor cores. `tests/hardware/tensor` compares their values with a card's."""

from pathlib import Path

import numpy as np
import pytest

from tests.support.grading import compiled, simulators_here
from worker.engine import Buffer, Ending, Launch
from worker.judge.wording import worded
from worker.simulator.options import Options

pytestmark = pytest.mark.slow

SOURCE = Path(__file__).with_name("tensor_kernels.cu").read_text()
HALVES = (np.arange(32768) ** 2 % 23 - 11).astype(np.float16)


@pytest.fixture(scope="module")
def simulators():
    return simulators_here(compiled(SOURCE, "compute_80"))


def run(simulator, kernel, block=32, blocks=1, **options):
    """The outcome, the output, and every finding."""
    simulator.configure(Options(**{"checks_ordering": True} | options))
    simulator.reset()
    addresses = [
        simulator.allocate(Buffer(name="in", element="half", element_size=2, count=32768), HALVES.tobytes()),
        simulator.allocate(Buffer(name="out", element="float", element_size=4, count=16384), None),
    ]
    arguments = tuple(address.to_bytes(8, "little") for address in addresses)
    shape = {"grid": (blocks, 1, 1), "block": (block, 1, 1), "shared_bytes": 0}
    outcome = simulator.launch(Launch(kernel=kernel, arguments=arguments, alignments=(8, 8), **shape))
    contents = simulator.read(addresses[1], 65536)
    return outcome, np.frombuffer(contents.data, np.float32), [*outcome.noticed, *contents.garbage]


def line_of(mark):
    return next(n for n, line in enumerate(SOURCE.splitlines(), 1) if line.endswith(f"//! {mark}"))


@pytest.mark.parametrize("is_optimised", [False, True])
def test_a_tiled_product_is_right_and_the_same_on_any_number_of_threads(simulators, is_optimised):
    left, right = HALVES.astype(float).reshape(2, 128, 128)
    runs = [run(simulators[is_optimised], "gemm", 128, 16, threads=threads) for threads in (1, 3)]
    assert [found for *_, found in runs] == [[], []]
    assert [out.tolist() for _, out, _ in runs] == [(left @ right).ravel().tolist()] * 2
    assert runs[0][0].work == runs[1][0].work


@pytest.mark.parametrize(
    ("kernel", "threads"),
    [
        ("one_warp_needs_no_barrier", 32),
        ("one_lane_waits_first", 64),
        ("only_eight_rows_count", 32),
        ("padding_is_dropped", 32),
        ("integer_garbage_times_zero", 32),
    ],
)
def test_correct_code_has_no_error(simulators, kernel, threads):
    outcome, _, found = run(simulators[0], kernel, threads)
    assert outcome.ending is Ending.FINISHED
    assert [each for each in found if each.is_error] == []


@pytest.mark.parametrize(
    ("kernel", "threads", "code", "mark", "words"),
    [
        ("tail_never_written", 32, "uninitialized-read", "square", "`tile[15]["),
        ("sum_never_filled", 32, "uninitialized-read", "unfilled", "`c`"),
        ("past_the_end", 32, "out-of-bounds", "square", "`in[32768]`"),
        ("odd_start", 32, "misaligned-access", "square", "8 bytes past a multiple of 16"),
        ("odd_stride", 32, "misaligned-access", "square", "a stride of 17 elements"),
        ("a_tile_for_each_lane", 32, "warp-mask", "square", "Thread 1 gives another pointer"),
        ("some_lanes_leave", 32, "warp-mask", "square", "without lanes 16 to 31"),
        ("some_lanes_go_on", 32, "warp-mask", "square", "without lanes 16 to 31"),
        ("two_calls", 32, "warp-mask", "square", "calls `load_matrix_sync` here"),
        ("whole_warps", 48, "warp-mask", "square", "fewer than 32 threads"),
        ("whole_warps", 64, "data-race", "stored", "`out[0]`"),
        ("no_barrier_between_warps", 256, "data-race", "square", "`tile[32]`"),
        ("odd_row", 32, "misaligned-access", "ldmatrix", "Thread 1 gives `ldmatrix` an address"),
        ("row_outside", 32, "out-of-bounds", "ldmatrix", "`tile[144]`"),
    ],
)
def test_a_mistake_is_named_on_its_line(simulators, kernel, threads, code, mark, words):
    first = worded(next(each for each in run(simulators[0], kernel, threads)[2] if each.is_error))
    assert (first.code, first.line) == (code, line_of(mark))
    assert words in f"{first.title} {first.message}"


def test_a_sparse_product_is_named_as_unsupported(simulators):
    outcome, _, (found,) = run(simulators[0], "sparse")
    assert outcome.ending is Ending.UNSUPPORTED
    assert found.location.line == line_of("sparse")
    assert "`mma.sp" in worded(found).message


def profile_of(simulators, kernel, *shape):
    run(simulators[1], kernel, *shape, checks_ordering=False, profiles=True)
    return simulators[1].profile("a case")


def test_the_profile_has_the_instructions_and_the_sectors(simulators):
    profile = profile_of(simulators, "whole_warps")
    assert profile.uses("wmma.mma")
    assert not profile.uses("ldmatrix")
    assert profile.total.sectors == (2 * 512 + 1024) // 32


def test_the_profile_has_the_bank_conflicts_of_a_tile(simulators):
    padded, unpadded = (
        next(cost for cost in profile_of(simulators, kernel).lines if cost.line == line_of("square")).bank_conflicts
        for kernel in ("one_warp_needs_no_barrier", "rows_in_the_same_banks")
    )
    assert (padded, unpadded) == (0, 4 * 7)
