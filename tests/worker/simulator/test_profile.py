"""What the counts say, beyond what Nsight Compute confirms in tests/hardware/counts."""

import pytest

from tests.support.builders import exercise_file
from tests.support.grading import compiled, graded
from tests.support.profiles import profiled
from worker.model.profile import Count

BODIES = {
    "uniform": "if (t / 32 % 2) for (int k = 0; k < in[0] * 3; k++) out[t] += in[k];",
    "divergent": "if (t % 2) for (int k = 0; k < in[0] * 3; k++) out[t] += in[k];",
    "one_address": "atomicAdd(out, in[t]);",
    "four_addresses": "atomicAdd(out + t % 4, in[t]);",
    "barriers": "for (int k = 0; k < in[0] * 3; k++) __syncthreads();",
    "one_worker": "if (t == 5) for (int k = 0; k < in[0] * 100; k++) out[0] += in[k];",
    "shuffle_used": "out[t] = __shfl_down_sync(~0u, in[t], 1);",
    "shuffle_dropped": "__shfl_down_sync(~0u, in[t], 1); out[t] = 1;",
    "shuffle_never_run": "out[t] = in[0] > 5 ? __shfl_down_sync(~0u, in[t], 1) : 0;",
    "column": "out[t] = in[t * 64];",
    "shifted": "out[t] = in[t + 1];",
    "coalesced": "out[t] = in[t];",
    "products": "out[t] = fmaf(in[t * 3] * in[1], in[2], in[3]) + in[4];",
    "banks": "__shared__ float s[4096]; s[t * 32] = in[t]; __syncthreads(); out[t] = s[0];",
}
LINES = {name: 3 * place + 2 for place, name in enumerate(BODIES)}


@pytest.fixture(scope="module")
def profile():
    head = 'extern "C" __global__ void {}(const float *in, float *out) {{ int t = threadIdx.x;'
    builds = compiled("".join(f"{head.format(name)}\n{body}\n}}\n" for name, body in BODIES.items()))
    return lambda name: profiled(builds, name, 1, (128, 1, 1))


def test_a_branch_diverges_only_within_a_warp(profile):
    uniform, divergent = profile("uniform").total, profile("divergent").total
    assert (uniform.divergent_branches, uniform.measure("idle-lanes")) == (0, 0)
    assert (divergent.divergent_branches, 30 < divergent.measure("idle-lanes") < 50) == (4, True)
    assert uniform.instructions < divergent.instructions


@pytest.mark.parametrize(("name", "contention"), [("one_address", 128), ("four_addresses", 32)])
def test_contention_is_the_most_atomics_on_one_address(profile, name, contention):
    counted = profile(name)
    assert (counted.total.global_atomics, counted.total.contention) == (128, contention)
    assert counted.blame(Count("atomic-contention")).line == LINES[name]


def test_only_multiplies_of_floats_are_counted_as_such(profile):
    assert profile("products").total.float_multiplies == 2 * 4


def test_barriers_are_counted_for_a_warp(profile):
    assert profile("barriers").total.barriers == 3


def test_the_longest_thread_is_divided_among_its_lines(profile):
    counted = profile("one_worker")
    assert counted.total.longest_thread == sum(cost.longest_thread for cost in counted.lines) > 300
    assert counted.blame(Count("longest-thread")).line == LINES["one_worker"]
    assert [counted.heat(cost) for cost in counted.lines if cost.line == LINES["one_worker"]] == [5]


@pytest.mark.parametrize(("name", "uses"), [("used", True), ("dropped", False), ("never_run", False)])
def test_an_instruction_is_used_only_if_it_runs_and_its_result_matters(profile, name, uses):
    counted = profile(f"shuffle_{name}")
    assert (counted.uses("shfl.down"), counted.uses("vote or shfl"), counted.uses("shfl.up")) == (uses, uses, False)


@pytest.mark.parametrize(
    ("name", "variable", "cost", "ideal", "second", "words"),
    [
        ("column", "in", 32, 4, 256, "256 bytes apart"),
        ("shifted", "in", 5, 4, 8, "start 4 bytes into a sector"),
        ("banks", "s", 32, 1, 128, "One spare element"),
    ],
)
def test_the_worst_access_has_one_warps_addresses_and_advice(profile, name, variable, cost, ideal, second, words):
    worst = profile(name).worst
    assert (worst.line, worst.variable, worst.cost, worst.ideal) == (LINES[name], variable, cost, ideal)
    assert (len(worst.offsets), worst.offsets[1], words in worst.advice) == (32, second, True)


def test_nothing_is_pictured_where_nothing_is_wasted(profile):
    assert profile("coalesced").worst is None


@pytest.mark.slow
def test_a_reduction_in_one_thread_passes_for_clearly_less():
    body = "if (blockIdx.x + threadIdx.x == 0) { float s = 0; for (int i = 0; i < n; i++) s += in[i]; *out = s; }"
    report = graded("reduction", f"__global__ void reduce(const float *in, float *out, int n) {{ {body} }}")
    assert (report.verdict, report.score) == ("passed", 80)


@pytest.mark.exhaustive
@pytest.mark.slow
def test_a_result_more_accurate_than_the_solutions_passes():
    source = exercise_file("matmul", "solution.cu").replace("float sum", "double sum")
    assert graded("matmul", source.replace("+= tile_a", "+= (double)tile_a")).score == 100


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [("tex2D<int>", "tex2D<float>", "it holds `int`"), ("(palette,", "(image,", "it needs `tex2D`")],
)
@pytest.mark.slow
def test_a_texture_read_the_wrong_way_is_named(right, wrong, words):
    report = graded("texture-sample", exercise_file("texture-sample", "solution.cu").replace(right, wrong))
    assert (report.verdict, words in report.findings[0].message) == ("failed", True)
