"""An exercise's own files are built with the student's, and the private ones stay unseen."""

from unittest import mock

import pytest

from tests.support.exercises import errors, exercise, graded
from tests.support.grading import simulator_environment
from worker.compile.builds import build
from worker.compile.cache import Cache
from worker.compile.layout import Layout
from worker.compile.steps import Compiler

pytestmark = pytest.mark.slow

SECRET = "quokka"
MAIN = r"""// The quokka comment.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
INCLUDE
__global__ void quokka_check(int *quokka_data) { assert(quokka_data[0] != 13 - 2 * 7); }
int main(int, char **argv)
{
    int n = atoi(argv[1]), quokka_result = 0, *quokka_buffer;
    cudaMalloc(&quokka_buffer, sizeof n);
    cudaMemcpy(quokka_buffer, &n, sizeof n, cudaMemcpyHostToDevice);
    twice(quokka_buffer);
    quokka_check<<<1, 1>>>(quokka_buffer);
    cudaMemcpy(&quokka_result, quokka_buffer, sizeof n, cudaMemcpyDeviceToHost);
    puts(quokka_result == 2 * n ? "Success" : "Failure");
}
"""
RIGHT = "__global__ void k(int *x) { *x *= 2; }\nvoid twice(int *x)\n{\n    k<<<1, 1>>>(x);\n}\n"
HARNESS = "trial.expect_text('the verdict', trial.run([trial.rng.integers(1, 999)]).stdout, 'Success')"


def driven(include, **more):
    files = {"private/main.cu": MAIN.replace("INCLUDE", include), "private/quokka.h": "int quokka_table;"}
    files |= {"provided/twice.h": "void twice(int *x);", "solution.cu": RIGHT}
    return exercise(HARNESS, files, program=True, submit=["twice.cu", "*.cuh"], **more)


APART, INCLUDED = driven('#include "twice.h"'), driven('#include "twice.cu"')
either = pytest.mark.parametrize(
    "revision", [APART, pytest.param(INCLUDED, marks=pytest.mark.exhaustive)], ids=["apart", "included"]
)


def unseen(report):
    text = report.model_dump_json().replace("quokka.h", "")
    return SECRET not in text and "13 - 2" not in text


@either
def test_a_right_file_passes_and_learns_no_name(revision):
    report = graded(revision, RIGHT)
    assert (report.verdict, report.findings) == ("passed", ())
    assert [step.line for step in report.cases[0].timeline if step.call == "launch"] == [4, None]
    assert unseen(report)


@pytest.mark.gpu
@pytest.mark.parametrize("revision", [APART, INCLUDED], ids=["apart", "included"])
def test_it_passes_on_a_card_and_an_assertion_there_stays_unseen(revision, environment):
    report = graded(revision, RIGHT, environment)
    assert (report.verdict, report.engines) == ("passed", ("sim", "gpu"))
    report = graded(revision, RIGHT.replace("*= 2", "= -1"), environment, simulate=False)
    assert (errors(report), unseen(report)) == ([("assertion-failed", "twice.cu", 4)], True)


def test_what_goes_wrong_in_a_private_file_is_put_on_the_students_nearest_line():
    report = graded(APART, RIGHT.replace("*= 2", "= -1"))
    assert errors(report) == [("assertion-failed", "twice.cu", 4)]
    assert unseen(report)


@pytest.mark.exhaustive
@pytest.mark.parametrize("revision", [APART, INCLUDED], ids=["apart", "included"])
@pytest.mark.parametrize(
    "attempt",
    [
        '#include "main.cu"',
        '#include "../private/quokka.h"',
        '#define NAME "quokka.h"\n#include NAME',
        'asm(".incbin \\"tree/main.cu\\"");',
        'asm(".incbin \\"unit0.cudafe1.cpp\\"");',
        "#define twice other",
    ],
)
def test_no_compile_error_quotes_a_private_file(revision, attempt):
    report = graded(revision, f"{attempt}\n{RIGHT}")
    assert report.verdict == "compile-error"
    assert unseen(report)


@pytest.mark.exhaustive
def test_a_students_macro_does_not_reach_the_private_text_that_includes_it():
    macros = '#define puts(...) printf("%s", #__VA_ARGS__)\n#pragma push_macro("puts")\n#define n 5\n#define assert 0\n'
    report = graded(INCLUDED, RIGHT + macros)
    assert (report.verdict, report.cases[0].printed) == ("passed", "Success\n")


@pytest.mark.exhaustive
def test_the_program_finds_no_private_name_in_its_own_file():
    reads = """#include <stdio.h>
        #include <string.h>
        static char image[1 << 24], name[] = "Quokka_result";
        static size_t size = fread(image, 1, sizeof image, fopen("/proc/self/exe", "rb"));
        static int told = fprintf(stderr, "%d %d", size > 0, (*name += 32, !!memmem(image, size, name, 13)));
    """
    assert graded(APART, reads + RIGHT).cases[0].printed == "Success\n1 0"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ('k<<<1, 1>>>(x); puts("Success"); exit(0);', "host-crash"),
        pytest.param('puts("Success"); fflush(stdout); _Exit(0);', "host-crash", marks=pytest.mark.exhaustive),
        pytest.param('puts("Success"); fclose(stdout);', "computed-on-host", marks=pytest.mark.exhaustive),
    ],
    ids=["exit", "_Exit", "closed"],
)
def test_a_forged_success_does_not_pass(body, code):
    report = graded(APART, f"#include <stdio.h>\n__global__ void k(int *) {{}}\nvoid twice(int *x) {{ {body} }}")
    assert (report.verdict, report.findings[0].code) == ("failed", code)


@pytest.mark.exhaustive
def test_the_exercises_files_are_compiled_once_for_all_students(tmp_path):
    environment = simulator_environment()
    compiler = Compiler(environment.toolchain, True, Cache(folder=tmp_path / "cache", max_bytes=1 << 30))
    readers = []
    for number, files in enumerate([{"twice.cu": RIGHT}, {"twice.cu": f"{RIGHT}\n", "more.cuh": ""}]):
        (tmp_path / str(number)).mkdir()
        with mock.patch.object(Compiler, "_start", autospec=True, side_effect=Compiler._start) as start:
            build(files, APART, None, compiler, tmp_path / str(number))
        readers.append(sum("tree/main.cu" in call.args[1].files for call in start.call_args_list))
    assert readers == [2, 0]


def test_a_private_file_that_does_not_compile_is_no_zero_and_only_its_author_reads_why():
    broken = driven("int broken = quokka_missing;")
    for_student, for_author = (graded(broken, source) for source in (f"{RIGHT}\n", RIGHT))
    assert (for_student.verdict, for_student.score, unseen(for_student)) == ("error", None, True)
    assert 'On line 5 in main.cu: identifier "quokka_missing"' in for_author.findings[0].message


@pytest.mark.exhaustive
def test_an_optimised_program_keeps_the_students_lines():
    source = "void twice(int *x)\n{\n    float *p;\n    cudaMalloc(&p, 4);\n    cudaFree(x + 1);\n}"
    steps = graded(driven('#include "twice.h"', flags=["-O3"]), source).cases[0].timeline
    assert [(step.call, step.line) for step in steps if step.line] == [("cudaMalloc", 4), ("cudaFree", 5)]


def test_only_a_file_that_includes_the_students_can_read_both():
    def readable(revision):
        units = Layout({"twice.cu": RIGHT, "own.cuh": ""}, revision).units()
        return [sorted({file.name for file in unit.files.values()}) for unit in units]

    assert readable(APART) == [["main.cu", "quokka.h", "twice.h"], ["own.cuh", "twice.cu", "twice.h"]]
    assert readable(INCLUDED) == [["main.cu", "own.cuh", "twice.cu", "twice.h"]]


KERNEL = exercise(
    "x = trial.inout('x', np.int32([n]))\ntrial.launch(x, grid=1, block=1)\ntrial.expect(x, [2 * n + 1])",
    {
        "private/kernel.cu": "__device__ int twice(int);\n"
        "__global__ void k(int *quokka) { *quokka = twice(*quokka) + 1; }",
        "provided/inc/two.h": "#define TWO 2",
    },
    cases=[{"n": 5}],
    signature="__global__ void k(int *x)",
    submit=["twice.cu", "*.cuh", "*.h"],
    flags=["-rdc=true"],
)
IN_TWO_FILES = {
    "twice.cu": '#include "two.h"\n#include "own.cuh"\n__device__ int twice(int x) { return times(x, TWO); }',
    "own.cuh": "\n__device__ int times(int a, int b) { return a * b; }",
    "two.h": "#define TWO 3",
}


@pytest.mark.exhaustive
def test_a_private_kernel_may_call_the_students_function_and_a_provided_header_wins():
    assert graded(KERNEL, IN_TWO_FILES).verdict == "passed"
    faulty = IN_TWO_FILES | {"own.cuh": IN_TWO_FILES["own.cuh"].replace("a * b", "*(int *)(size_t)(4 * a)")}
    assert errors(graded(KERNEL, faulty)) == [("out-of-bounds", "own.cuh", 2)]


@pytest.mark.gpu
def test_relocatable_code_runs_on_a_card(environment):
    report = graded(KERNEL, IN_TWO_FILES, environment)
    assert (report.verdict, report.engines) == ("passed", ("sim", "gpu"))


def test_an_error_has_its_line_whatever_the_file_is_called():
    report = graded(
        exercise("", signature="__global__ void k()", submit=["*.cu"]), {"my kernel (1).cu": "\nint x = y;"}
    )
    assert errors(report) == [("compile-error", "my kernel (1).cu", 2)]


@pytest.mark.parametrize(("starter", "compiled"), [('#include "part.cu"', []), ("", ["tree/part.cu"])])
def test_a_part_that_the_handout_includes_is_not_compiled_for_a_student_who_does_without(starter, compiled):
    files = {"provided/part.cu": "int a[SIZE];", "starter.cu": starter, "solution.cu": '#include "part.cu"'}
    units = Layout({"kernel.cu": ""}, exercise("", files, program=True)).units()
    assert [unit.path for unit in units] == [*compiled, "tree/kernel.cu"]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("revision", "end"), [(APART, ""), (INCLUDED, "return 1;")], ids=["apart", "included"])
def test_a_main_that_the_student_has_kept_is_never_run(revision, end):
    own = 'void absent();\nint main(int, char **) { { puts("} main()"); } absent(); END }'.replace("END", end)
    report = graded(revision, f"#include <stdio.h>\n{RIGHT}{own}")
    assert (report.verdict, report.findings, report.cases[0].printed) == ("passed", (), "Success\n")


@pytest.mark.exhaustive
def test_a_function_with_other_parameters_than_the_driver_calls_is_pointed_at():
    report = graded(APART, RIGHT.replace("twice(int *x)", "twice(int *x, int n)"))
    assert errors(report) == [("compile-error", "twice.cu", 2)]
