"""Exercises that are whole programs: what a harness gives them, what they give back, and how they may end."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import grading
from tests.support.exercises import errors, exercise, graded
from worker.compile.host import PROGRAM
from worker.cudart.launcher import LocalLauncher
from worker.model.errors import WarpgradeError

pytestmark = pytest.mark.slow

TOOL = r"""#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <pthread.h>
#include <unistd.h>
__global__ void twice(int *x) { *x *= 2; }
__global__ void busy(int *x) { for (int i = 0; i < 1000; i++) atomicAdd(x + 1, i * threadIdx.x); }
void *on_device(void *x)
{
    int *d;
    cudaMalloc(&d, 8);
    cudaMemset(d, 0, 8);
    cudaMemcpy(d, x, 4, cudaMemcpyHostToDevice);
    twice<<<1, 1>>>(d);
    cudaMemcpy(x, d, 4, cudaMemcpyDeviceToHost);
    cudaFree(d);
    return x;
}
void *idle(void *) { static pthread_mutex_t m; for (;;) pthread_mutex_lock(&m); }
#define IS(word) !strcmp(argv[1], word)
int main(int argc, char **argv)
{
    int x = 0, kept;
    if (scanf("%d", &x) != 1) fscanf(fopen("in/x.txt", "r"), "%d", &x);
    kept = 2 * x;
    pthread_t thread;
    if (IS("thread")) pthread_create(&thread, 0, on_device, &x), pthread_join(thread, 0), sleep(1000);
    else if (IS("host")) x = kept;
    else on_device(&x);
    if (IS("overwrite")) x = kept;
    if (IS("crash")) *(volatile int *)0 = 1;
    if (IS("file")) return fprintf(fopen(argv[2], "w"), "%d", x) < 0;
    if (IS("time")) x += time(0) / 1000;
    if (IS("open")) x += fopen(argv[2], argv[3]) != 0;
    for (char name[20]; IS("litter"); fclose(fopen(name, "w"))) sprintf(name, "%d", x++);
    pthread_attr_t small;
    pthread_attr_init(&small), pthread_attr_setstacksize(&small, 1 << 16);
    for (int i = 0; IS("threads") && i < 300; i++) pthread_create(&thread, &small, idle, 0);
    if (IS("threads")) pthread_join(thread, 0);
    fprintf(stderr, "done\n");
    printf("twice: %d\n", x);
    return IS("status") ? 3 : 0;
}
"""
GIVEN = "x = int(trial.rng.integers(1, 10**6))\n"
PRINTS = GIVEN + "trial.expect_text('it', trial.run({}, stdin=str(x)).stdout, f'twice : {{2 * x}}')"


@pytest.fixture(scope="module")
def judge():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        builds = grading.built(TOOL, exercise("", program=True), root)
        with closing(LocalLauncher(root / PROGRAM, root / "host", sandboxed=True, has_threads=True)) as launcher:
            yield lambda harness, **more: grading.judged(
                exercise(harness, program=True, **more), builds, launcher=launcher
            )


@pytest.mark.parametrize(
    "harness",
    [
        PRINTS.format(["plain"]),
        PRINTS.format(["thread"]),
        GIVEN + "trial.expect_text('o', trial.run(['file', 'o'], files={'in/x.txt': str(x)}).files['o'], 2 * x)",
        GIVEN + "r = trial.run(['status'], str(x))\ntrial.expect_text('e', r.stdout + r.stderr, f'twice: {2 * x} done')"
        "\ntrial.expect_value('status', r.exit_status, 3)",
        GIVEN + "trial.expect_text('it', trial.run(['time'], str(x)).stdout, f'twice: {2 * x + 1700000}')",
        GIVEN + "trial.run(['file', 'left'], str(x))\nr = trial.run(['file', 'o'], str(x))\n"
        "trial.expect_text('all', f\"{[*r.files]} {int(r.files['o'])}\", f\"['o'] {2 * x}\")",
    ],
    ids=["stdin", "threads and no sleep", "files", "stderr and status", "a steady date", "a new folder each run"],
)
def test_a_right_program_passes(judge, harness):
    report = judge(harness)
    assert (report.verdict, report.findings) == ("passed", ())


@pytest.mark.parametrize(
    ("harness", "code", "words"),
    [
        (PRINTS.format(["status"]), "host-crash", "exits with the status 3"),
        ("int(trial.run(['status'], '1').stdout)", "host-crash", "exits with the status 3"),
        (PRINTS.format(["crash"]), "host-crash", "null pointer"),
        ("trial.run(['plain'], '1').files['out']", "output-not-written", "no file called `out`"),
        (PRINTS.format(["time"]), "wrong-output", "Line 1 of `it` has `"),
        (
            "trial.expect_value('v', trial.run(['plain'], '1').stdout, [1, 2])",
            "wrong-output",
            "have 2 elements, but has 9",
        ),
        (PRINTS.format(["host"]), "computed-on-host", "launches no kernel"),
        (PRINTS.format(["overwrite"]), "computed-on-host", "stays right when no kernel is run"),
    ],
    ids=["status", "status, unparsed", "crash", "no file", "text", "shape", "no kernel", "idle kernel"],
)
def test_a_wrong_program_fails(judge, harness, code, words):
    report = judge(harness)
    assert (report.verdict, report.findings[0].code) == ("failed", code)
    assert words in report.findings[0].message


def test_a_case_that_needs_no_kernel_is_no_fault_where_another_uses_one(judge):
    harness = PRINTS.format("['plain' if n else 'host']").replace("1, 10**6", "100, 999")
    assert judge(harness, cases=[{"n": 1}, {"n": 0}]).verdict == "passed"


def test_a_hidden_case_shows_neither_text(judge):
    report = judge(PRINTS.format(["time"]), cases=[{"hidden": True}]).for_student()
    assert (report.findings[0].message, report.cases[0].printed) == ("`it` is wrong.", "")


@pytest.mark.parametrize(
    ("path", "mode", "opens"),
    [("/proc/cpuinfo", "r", 1), ("../stdin", "r", 0), ("../new", "w", 0), (__file__, "r", 0)],
    ids=["cpuinfo", "beside", "new", "elsewhere"],
)
def test_it_can_open_only_its_own_files_and_what_timers_read(judge, path, mode, opens):
    harness = (
        GIVEN
        + f"printed = trial.run(['open', {path!r}, {mode!r}], str(x)).stdout\n"
        + f"trial.expect_text('it', printed, f'twice: {{2 * x + {opens}}}')"
    )
    assert judge(harness).verdict == "passed"


def test_data_files_reach_the_harness_byte_for_byte(judge):
    harness = "assert trial.data('a/b.bin') == b'\\r\\n\\xff'\n" + PRINTS.format(["plain"])
    assert judge(harness, data={"a/b.bin": b"\r\n\xff"}).verdict == "passed"


@pytest.mark.parametrize(
    ("harness", "words"),
    [
        ("trial.data('x')", "data/ has no file called 'x'"),
        ("trial.run('-n 5')", "as a list"),
        ("trial.run(files={'../x': b''})", "not within the program's folder"),
        ("trial.input('x', [1])", "a program takes no buffers"),
        ("trial.call()", r"use run\(\) and not call\(\)"),
    ],
)
def test_a_harness_that_misuses_it_is_told_so(judge, harness, words):
    with pytest.raises(WarpgradeError, match=words):
        judge(harness)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("mode", "words"), [("litter", "Its folder may hold 1,000 files"), ("threads", "256 at once")])
def test_it_is_stopped_past_the_limits_that_the_system_does_not_keep(mode, words):
    (finding,) = (
        each
        for each in graded(exercise(PRINTS.format([mode]), program=True), TOOL).findings
        if each.severity == "error"
    )
    assert (finding.code, words in finding.message) == ("time-limit", True)


@pytest.mark.exhaustive
def test_fixed_words_after_a_token_kernel_are_left_to_staff():
    solution = TOOL.replace("    twice<<<", "    busy<<<1, 256>>>(d);\n    twice<<<")
    harness = "trial.expect_text('it', trial.run(['plain'], '21').stdout, 'twice: 42')"
    revision = exercise(harness, {"solution.cu": solution}, program=True)
    assert [graded(revision, each).verdict for each in (solution, TOOL)] == ["passed", "needs-review"]


@pytest.mark.exhaustive
def test_host_code_gets_threads_flags_and_relocatable_code_too():
    revision = exercise(
        "x = trial.rng.integers(1, 99, 64, dtype=np.int32)\nout = trial.output('out', np.int32, 64)\n"
        "trial.expect_value('threads', trial.call(trial.input('x', x), out), 4)\ntrial.expect(out, 3 * x)",
        {"provided/scale.cu": "__device__ int scale(int x) { return BY * x; }"},
        signature="int solve(const int *x, int *out)",
        submit=["solve.cpp", "*.cu"],
        flags=["-rdc=true", "-DBY=3", "-Xcompiler -fopenmp"],
    )
    kernel = "__device__ int scale(int);\n"
    kernel += "__global__ void k(const int *x, int *out) { out[threadIdx.x] = scale(x[threadIdx.x]); }\n"
    files = {
        "solve.cpp": "void part(const int *, int *);\nint solve(const int *x, int *out)\n{\n    int count = 0;\n"
        "#pragma omp parallel reduction(+ : count)\n    count++;\n    part(x, out);\n    return count;\n}",
        "part.cu": kernel + "void part(const int *x, int *out) { k<<<1, 64>>>(x, out); }",
    }
    assert graded(revision, files).verdict == "passed"
    assert errors(graded(revision, files | {"part.cu": files["part.cu"].replace("64", "65")})) == [
        ("out-of-bounds", "part.cu", 2)
    ]
