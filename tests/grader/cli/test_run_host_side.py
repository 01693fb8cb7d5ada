"""What the host's half of a whole program does with memory, files and output."""

import pytest

from tests.support.programs import accusations, report_on

pytestmark = [pytest.mark.slow, pytest.mark.exhaustive]

HEAD = """#include <cstdio>
#include <fstream>
#include <string>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <nvtx3/nvtx3.hpp>
struct Padded { int value; char flag; };
__global__ void hello() { printf("gpu "); }
__global__ void fill(int *x, int value) { x[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void count(int *x) { atomicAdd(x, 1); }
__global__ void pad(Padded *x) { x[0].value = 1, x[0].flag = 2, x[1] = x[0]; }
int main(int, char **argv)
{
    int *managed, *pinned, *device, sum = 0;
    cudaStream_t streams[2];
    cudaMallocManaged(&managed, 16384), cudaMallocHost(&pinned, 256), cudaMalloc(&device, 256);
    cudaStreamCreate(streams), cudaStreamCreate(streams + 1);
    auto filled = [&](int value) { fill<<<16, 256>>>(managed, value), cudaDeviceSynchronize(); };
    auto halves = [&](int *host) {
        for (int k : {0, 1}) {
            fill<<<1, 32, 0, streams[k]>>>(device + 32 * k, k + 1);
            cudaMemcpyAsync(host + 32 * k, device + 32 * k, 128, cudaMemcpyDefault, streams[k]);
        }
        cudaStreamSynchronize(streams[0]);
    };
"""
IN_TURN = """for (int i = 0; i < 32; i++) sum += HOST[i]++;
    cudaStreamSynchronize(streams[1]);
    for (int i = 0; i < 64; i++) sum += HOST[i];
    printf("%d", sum);"""
RIGHT = {
    "printing": (
        'hello<<<1, 1>>>(), printf("cpu "), cudaDeviceSynchronize(), printf("then "), hello<<<1, 1>>>();',
        "cpu gpu then gpu ",
    ),
    "files": (
        """filled(7), std::ofstream("a", std::ios::binary).write((char *)managed, 16384);
        filled(1), pread(open("a", O_RDONLY), managed, 16384, 0), printf("%d ", managed[4095]);
        filled(8), pwrite(open("a", O_WRONLY), managed, 16384, 0);
        filled(1), std::ifstream("a", std::ios::binary).read((char *)managed, 16384), printf("%d", managed[4095]);""",
        "7 8",
    ),
    "padding": (
        """Padded one;
        pad<<<1, 1>>>((Padded *)device), cudaMemcpy(&one, (Padded *)device + 1, 8, cudaMemcpyDefault);
        printf("%d", one.flag);""",
        "2",
    ),
    "ranges": (
        """NVTX3_FUNC_RANGE();
        nvtx3::scoped_range range{"all", nvtx3::rgb{1, 2, 3}};
        nvtxEventAttributes_t event = {0};
        event.version = NVTX_VERSION, event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, event.colorType = NVTX_COLOR_ARGB;
        event.messageType = NVTX_MESSAGE_TYPE_ASCII, event.message.ascii = "part";
        nvtxNameCudaStream(streams[0], "first"), nvtxRangePushEx(&event), printf("%d", event.size), nvtxRangePop();""",
        "48",
    ),
    **{
        f"{host} in turn": (f"halves({host}); " + IN_TURN.replace("HOST", host), "160")
        for host in ("pinned", "managed")
    },
}
WRONG = {
    "pinned half": ("halves(pinned); for (int i = 0; i < 64; i++) sum += pinned[i];", "data-race"),
    "managed half": ("halves(managed); for (int i = 0; i < 64; i++) sum += managed[i];", "stream-race"),
    "host function": (
        "fill<<<1, 1>>>(managed, 1), cudaLaunchHostFunc(0, [](void *x) { ++*(int *)x; }, managed), sum = *managed;",
        "stream-race",
    ),
}
UNSET = {
    "fetched counter": "count<<<1, 9>>>(device), cudaMemcpy(&sum, device, 4, cudaMemcpyDefault);",
    "managed counter": "count<<<1, 9>>>(managed), cudaDeviceSynchronize(), sum = *managed;",
}
TOO_MUCH = {
    "device": "cudaMalloc(&device, 3ull << 30), fill<<<1, 1>>>(device, 1);",
    "pinned": "cudaMallocHost(&pinned, 20ull << 30), *pinned = 1;",
    "malloc": "*(int *)malloc(20ull << 30) = 1;",
    "new": "*new int[5ull << 30] = 1;",
}
BODIES = {name: body for name, (body, _) in (RIGHT | WRONG).items()} | UNSET | TOO_MUCH
BODIES["negative"] = "cudaMalloc(&device, sum - 4);"
SOURCE = HEAD + "".join(f'if (std::string(argv[1]) == "{name}") {{ {body} }}\n' for name, body in BODIES.items()) + "}"


@pytest.fixture
def outcome(tmp_path):
    def of(name):
        report = report_on(tmp_path, SOURCE, "--", name)
        errors = [(each["code"], each["line"]) for each in accusations(report) if each["severity"] == "error"]
        return report, errors

    return of


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


@pytest.mark.parametrize("name", RIGHT)
def test_a_correct_program_prints_what_it_would_on_a_card(outcome, name):
    report, _ = outcome(name)
    assert (report["verdict"], report["stdout"]) == ("passed", RIGHT[name][1])


@pytest.mark.parametrize("name", WRONG)
def test_an_early_read_is_found_though_its_page_was_touched_in_order_before(outcome, name):
    body, code = WRONG[name]
    assert outcome(name)[1] == [(code, line_of(body))]


@pytest.mark.parametrize("name", UNSET)
def test_a_counter_that_was_never_cleared_fails_once_the_host_looks_at_it(outcome, name):
    assert outcome(name)[1] == [("uninitialized-read", line_of("atomicAdd"))]


@pytest.mark.parametrize("name", TOO_MUCH)
def test_our_limit_on_memory_is_no_mistake_of_the_programs(outcome, name):
    report, _ = outcome(name)
    found = [(each["code"], each["line"]) for each in report["findings"] if each["code"] != "compiler-warning"]
    assert (report["verdict"], found) == ("needs-review", [("unsupported", line_of(TOO_MUCH[name]))])


def test_a_size_that_no_machine_has_is_a_mistake(outcome):
    assert outcome("negative")[1] == [("api-error", line_of(BODIES["negative"]))]
