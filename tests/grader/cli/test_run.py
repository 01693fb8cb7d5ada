"""`warpgrade run`: its files, flags, streams and report."""

import json

import pytest

from tests.support.programs import accusations, report_on, run
from worker.compile.includes import gather
from worker.model.errors import WarpgradeError
from worker.model.nvcc_flags import read_command
from worker.model.program import ProgramJob

HEADER = """#pragma once
static __device__ int offset;
static __global__ void shift(int *x) { x[threadIdx.x] += offset; }
__global__ void racy(int *x);
int shifted(int by);
"""
OTHER = """#include <util.h>
__global__ void racy(int *x)
{
    x[0] = threadIdx.x;
}
int shifted(int by)
{
    int *x;
    cudaMallocManaged(&x, 4);
    *x = 100;
    cudaMemcpyToSymbol(offset, &by, 4);
    shift<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    return *x;
}
"""
MAIN = """#include <cstdio>
#include <cstring>
#include <thread>
#include <util.h>
extern "C" int from_c(void);
__global__ void talk() { printf("thread %d says a good deal\\n", threadIdx.x); }
int main(int argc, char **argv)
{
    auto is = [&](const char *name) { return !strcmp(argv[1], name); };
    int *x, one = 1;
    cudaMallocManaged(&x, 1 << 16);
    if (is("units")) {
        *x = 0;
        cudaMemcpyToSymbol(offset, &one, 4);
        int other = shifted(20);
        shift<<<1, 1>>>(x);
        cudaDeviceSynchronize();
        printf("%d %d %d %s %s", *x, other, from_c(), __FILE__, argv[0]);
    }
    if (is("files")) {
        size_t size = fread(x, 1, 1 << 16, stdin);
        shift<<<1, 1>>>(x);
        cudaDeviceSynchronize();
        FILE *out = fopen(argv[2], "w");
        fprintf(stderr, "%d %d", !!out, !!fopen(argv[3], "r"));
        return fwrite(x, 1, size, out) == size ? 3 : 4;
    }
    if (is("threads")) {
        std::thread threads[4];
        for (int t = 0; t < 4; t++) x[t] = t;
        cudaMemcpyToSymbol(offset, &one, 4);
        for (int t = 0; t < 4; t++)
            threads[t] = std::thread([=] {
                for (int k = 0; k < 50; k++) shift<<<1, 1, 0, cudaStreamPerThread>>>(x + t);
            });
        for (auto &each : threads) each.join();
        cudaDeviceSynchronize();
        printf("%d %d", x[0], x[3]);
    }
    if (is("race")) racy<<<2, 1>>>(x), racy<<<1, 64>>>(x);
    if (is("talk")) talk<<<1, 1000>>>();
    if (is("crash")) printf("unfinished"), *(volatile int *)nullptr = 1;
    if (is("lacking")) cudaDestroyExternalMemory(nullptr);
    cudaFree(x);
}
"""
FILES = {
    "work/main.cu": MAIN.replace("\n", "\r\n").encode("utf-16"),
    "work/empty.cu": b"",
    "work/lib/other one.cu": OTHER.encode(),
    "work/plain.c": b"int from_c(void) { int new = SEVEN; return new; }",
    "common/util.h": HEADER.encode(),
    "secret.txt": b"not for the program",
}
COMMAND = ["-I../common", "-DSEVEN=7", "-std=c++17", "empty.cu", "main.cu", "lib/other one.cu", "plain.c"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("program")
    for name, data in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root / "work"


def report_of(folder, *arguments, **options):
    done = run(folder, "--json", *COMMAND, "--", *arguments, **options)
    report = json.loads(done.stdout)
    assert done.returncode == (report["verdict"] != "passed")
    return report


@pytest.mark.slow
class TestOneProgram:
    @pytest.mark.exhaustive
    def test_each_unit_has_its_own_static_kernels_and_variables(self, folder):
        report = report_of(folder, "units")
        assert (report["verdict"], report["exit_status"], report["score"]) == ("passed", 0, None)
        assert report["stdout"] == "1 120 7 main.cu ./empty"
        assert [(each["code"], each["severity"]) for each in report["findings"]] == [("memory-leak", "note")]

    def test_it_has_its_arguments_input_status_and_folder_but_no_other(self, folder):
        text = "0123456789" * 5000
        report = report_of(folder, "files", "--out put", "../secret.txt", stdin=text)
        assert (report["verdict"], report["exit_status"], report["stderr"]) == ("failed", 3, "1 0")
        assert (folder / "--out put").read_text() == text

    def test_host_threads_each_have_their_own_stream(self, folder):
        report = report_of(folder, "threads")
        assert (report["verdict"], report["stdout"]) == ("passed", "50 53")

    def test_findings_go_to_standard_error_with_their_file_and_line(self, folder):
        done = run(folder, *COMMAND, "--", "race")
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.startswith("lib/other one.cu:4: data race on")
        assert "4 | x[0] = threadIdx.x;" in done.stderr

    def test_all_that_a_kernel_prints_goes_to_standard_output(self, folder):
        done = run(folder, *COMMAND, "--", "talk")
        assert (done.returncode, done.stderr) == (0, "warpgrade: passed\n")
        assert done.stdout == "".join(f"thread {n} says a good deal\n" for n in range(1000))

    def test_a_crash_has_its_line_and_loses_no_output(self, folder):
        report = report_of(folder, "crash")
        first = report["findings"][0]
        assert (report["stdout"], report["exit_status"]) == ("unfinished", None)
        assert (first["code"], first["file"]) == ("host-crash", "main.cu")
        assert 'is("crash")' in MAIN.split("\n")[first["line"] - 1]

    def test_a_call_that_we_lack_is_named_and_is_no_pass(self, folder):
        report = report_of(folder, "lacking")
        assert report["verdict"] == "needs-review"
        assert "cudaDestroyExternalMemory" in report["findings"][0]["title"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "verdict", "code"),
    [("\nint x = y;", "compile-error", "compile-error"), ("\n#include <cufft.h>", "needs-review", "unsupported")],
)
def test_a_program_that_cannot_be_built_says_where(tmp_path, header, verdict, code):
    (tmp_path / "a.h").write_text(header)
    (tmp_path / "a.cu").write_text('#include "a.h"\nint main() {}')
    report = json.loads(run(tmp_path, "--json", "a.cu").stdout)
    assert report["verdict"] == verdict
    assert [(each["code"], each["file"], each["line"]) for each in report["findings"]] == [(code, "a.h", 2)]


def test_flags_are_read_as_nvcc_spells_them():
    words = "-O2 -I a,b -Ic -DN=3 -arch=sm_86 -Xcompiler -fopenmp -rdc=true --extended-lambda -lm -o out x.cu -g y.cpp"
    files, flags = read_command(words.split())
    assert list(map(str, files)) == ["x.cu", "y.cpp"]
    assert list(map(str, flags.include_folders)) == ["a", "b", "c"]
    assert flags.for_all == ("-DN=3", "-O2", "-Xcompiler=-fopenmp")
    assert (flags.architecture, flags.is_relocatable, flags.for_linker) == (80, True, ("-fopenmp",))
    assert "--extended-lambda" in flags.for_cuda


def test_long_names_and_flags_that_change_nothing_are_taken():
    words = """--include-path a -isystem b --define-macro=N --optimize 3 --generate-code=arch=compute_80,code=sm_80
        --fmad=false -Xlinker -rpath,lib --ptxas-options -v -maxrregcount=32 --threads 0
        -Werror all-warnings -Wall x.cu"""
    files, flags = read_command(words.split())
    assert list(map(str, (*files, *flags.include_folders))) == ["x.cu", "a", "b"]
    assert flags.for_all == ("-DN", "-O3", "-Xcompiler=-Wall")
    assert (flags.architecture, flags.for_cuda[0]) == (80, "--fmad=false")


def test_a_header_is_found_by_a_macro_wherever_that_is_defined(tmp_path):
    texts = {
        "a.cu": '#define EARLY "early.h"\n#include "names.h"\n#include EARLY\n#include LATE\n#include GIVEN',
        "names.h": '#define LATE <late.h>\n#define TITLE "data.h"',
        "early.h": "int table[] = {" + "0, " * 100_000 + "};",
        **dict.fromkeys(("late.h", "given.h", "data.h"), ""),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    files, flags = read_command(["a.cu", "-I.", '-DGIVEN="given.h"'])
    assert gather(ProgramJob(folder=tmp_path, files=files, flags=flags)).keys() == texts.keys() - {"data.h"}


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_second_process_is_named_as_something_that_we_lack(tmp_path):
    report = report_on(tmp_path, "#include <unistd.h>\nint main() {\n return fork() < 0; }")
    assert report["verdict"] == "needs-review"
    assert [(each["title"], each["line"]) for each in report["findings"]] == [("the grader lacks `fork`", 3)]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_program_outlives_a_failed_assertion_and_hears_of_it(tmp_path):
    source = """#include <cassert>
        #include <cstdio>
        __global__ void check() { assert(threadIdx.x < 3); }
        int main() { check<<<1, 4>>>(); for (int k : {0, 1}) puts(cudaGetErrorName(cudaDeviceSynchronize())); }"""
    report = report_on(tmp_path, source)
    assert (report["verdict"], report["exit_status"], report["stdout"]) == ("failed", 0, "cudaErrorAssert\n" * 2)
    assert [(each["code"], each["line"]) for each in accusations(report)] == [("assertion-failed", 3)]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("x.cu --run", "--run is not one"),
        ("x.cu -Xcompiler -fplugin=evil.so", "-fplugin=evil.so is not one"),
        ("x.cu 1024", "go after --"),
        ("-O2", "Name the program's"),
        ("x.cu -std=c++98", "invalid choice"),
    ],
)
def test_a_command_that_makes_no_sense_is_refused_with_its_cause(words, said):
    with pytest.raises(WarpgradeError, match=said):
        read_command(words.split())
