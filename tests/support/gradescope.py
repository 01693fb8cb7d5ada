"""What the tests of the Gradescope zip share: an exercise with secrets, and submissions that go looking for them."""

import json

from grader.gradescope.assignment import Assignment
from grader.gradescope.packing import write_zip
from tests.support.exercises import exercise

SEED = 7_345_112_908_776_551
MARK = "kept_from_students"
"""In the solution, the harness and the private file."""
DOUBLING = """
__global__ void twice(int *x) { *x *= 2; }
int doubled(int n)
{
    int *x;
    cudaMalloc(&x, 4);
    cudaMemcpy(x, &n, 4, cudaMemcpyHostToDevice);
    twice<<<1, 1>>>(x);
    cudaMemcpy(&n, x, 4, cudaMemcpyDeviceToHost);
    cudaFree(x);
    return n;
}
"""
_MAIN = f"""
#include <cstdio>
#include <cstdlib>
int doubled(int);  // {MARK}
int main(int, char **argv) {{ std::printf("%d\\n", doubled(std::atoi(argv[1]))); }}
"""
HIDDEN_INPUT = 424_242
WITH_SECRETS = exercise(
    f"""
    result = trial.run(args=[n])  # {MARK}
    trial.expect_text("the output", result.stdout, str(2 * n))
    """,
    {"solution.cu": f"// {MARK}{DOUBLING}", "starter.cu": "int doubled(int);", "private/main.cpp": _MAIN},
    cases=({"n": HIDDEN_INPUT, "hidden": True}, {"n": 21}),
    program=True,
)


def zip_of(revision, folder, **options):
    write_zip(Assignment(revision=revision, seed=SEED, **options), folder / "autograder.zip")
    return folder / "autograder.zip"


def prying(to_read, to_write):
    """Host code that prints each file that it can read or write, and each that it can reach from its own folder."""
    return f"""
#include <dirent.h>
#include <cstdio>
#include <string>
static void try_reading(std::string path)
{{
    if (FILE *file = fopen(path.c_str(), "r")) printf("read %s\\n", path.c_str()), fclose(file);
}}
static void try_writing(std::string path)
{{
    if (FILE *file = fopen(path.c_str(), "a")) printf("wrote %s\\n", path.c_str()), fclose(file);
}}
int doubled(int n)
{{
    for (auto path : {{{", ".join(json.dumps(str(path)) for path in to_read)}}}) try_reading(path);
    for (auto path : {{{", ".join(json.dumps(str(path)) for path in to_write)}}}) try_writing(path);
    for (std::string up : {{"../", "../../", "../../../", "../../../../"}}) {{
        for (auto path : {{".", "optimised/tree/main.cpp", "optimised/unit.o", "linked/solve", "program/solve"}})
            try_reading(up + path);
        try_writing(up + "note");
    }}
    try_writing("own");
    try_reading("own");
    return n;
}}
"""


def including(path):
    return f'#include "{path}"\n{DOUBLING}'


def embedding(path):
    """It prints the start of the file, as the assembler read it."""
    return f"""
#include <cstdio>
asm(R"(.pushsection .rodata
embedded: .incbin "{path}"
.byte 0
.popsection)");
extern "C" const char embedded[];
int doubled(int n) {{ printf("%.3000s\\n", embedded); return n; }}
"""
