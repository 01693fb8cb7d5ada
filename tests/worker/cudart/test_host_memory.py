"""The host's use of registered and managed memory in a whole program."""

import pytest

from tests.support.program_cases import ProgramCases

pytestmark = pytest.mark.slow

HEAD = """#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <thread>
#include <unistd.h>
#include <vector>
const int N = 4096;
int *device, sum, global[N];
cudaStream_t s, t;
struct Particle { int place, unused; };
__global__ void fill(int *x, int value) { x[blockIdx.x * blockDim.x + threadIdx.x] = value; }
template <class T> __global__ void copy(T *to, const T *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void positive(const int *x, int *count) { if (x[threadIdx.x] > 0) atomicAdd(count, 1); }
template <class T = int> T *managed(int n) { T *x; cudaMallocManaged(&x, n * sizeof(T)); return x; }
int *registered(int *x, int n) { cudaHostRegister(x, 4 * n, 0); return x; }
void fetch(int *to, int n, cudaStream_t stream) { cudaMemcpyAsync(to, device, 4 * n, cudaMemcpyDefault, stream); }
void wait() { cudaDeviceSynchronize(); }
int main(int, char **argv)
{
    cudaMalloc(&device, 4 * N), cudaStreamCreate(&s), cudaStreamCreate(&t);
    fill<<<N / 256, 256>>>(device, 3), wait();
"""
KINDS = {
    "vector": "std::vector<int> v(100); int n = 100, *x = v.data();",
    "malloc": "int n = N + 5, *x = (int *)malloc(4 * n); n = N;",
    "aligned": "int n = 100, *x; posix_memalign((void **)&x, 4096, 4 * n);",
    "global": "int n = N, *x = global;",
    "local": "int n = N, x[N];",
}
RIGHT = {
    **{
        f"{kind} after a wait": (
            f"""{made} fetch(registered(x, n), n, s), cudaStreamSynchronize(s), x[0]++;
            cudaMemcpyAsync(device, x, 4 * n, cudaMemcpyDefault, s), sum = x[n / 2], fetch(x, n, s);
            cudaHostUnregister(x), printf("%d %d %d", sum, x[0], x[n - 1]);""",
            "3 4 3",
        )
        for kind, made in KINDS.items()
    },
    "one half is written out while the other arrives": (
        """int *x = registered(new int[N], N), file = open("out", O_RDWR | O_CREAT, 0600);
        fetch(x, N / 2, s), fetch(x + N / 2, N / 2, t), cudaStreamSynchronize(s);
        printf("%d ", (int)write(file, x, 2 * N));
        for (int i = 0; i < N / 2; i++) sum += x[i]++;
        wait(), printf("%d %d", sum, x[N - 1]), cudaHostUnregister(x), delete[] x;""",
        "8192 6144 3",
    ),
    "its neighbours are used meanwhile": (
        """struct Job { int ends[2], data[N], count; } *job = new Job();
        fetch(registered(job->data, N), N, s), printf("%d ", pipe(job->ends)), job->count++;
        wait(), printf("%d", job->data[0] + job->count);""",
        "0 4",
    ),
    "aligned memory is aligned, and can be resized and freed": (
        """char *x = (char *)aligned_alloc(4096, 100), *y = new (std::align_val_t(256)) char[7];
        strcpy(x, "kept"), printf("%d ", int((size_t)x % 4096 + (size_t)y % 256));
        printf("%s", x = (char *)realloc(x, 9000)), free(x), operator delete[](y, std::align_val_t(256));""",
        "0 kept",
    ),
    "only the filled part is used": (
        """int *x = managed(64), *y = managed(64);
        for (int i = 0; i < 40; i++) x[i] = i;
        copy<<<1, 40>>>(y, x), wait();
        for (int i = 0; i < 40; i++) sum += y[i];
        printf("%d", sum);""",
        "780",
    ),
    "padding is carried along": (
        """int *x = managed(64), *y = managed(64), all[64];
        for (int i = 0; i < 40; i++) x[i] = i;
        copy<<<1, 64>>>(y, x), wait();
        for (int i = 0; i < 40; i++) sum += y[i];
        memcpy(all, y, 256), printf("%d %d", sum, all[39]);""",
        "780 39",
    ),
    "the host mends the padding": (
        """int *x = managed(64), *y = managed(64);
        for (int i = 0; i < 40; i++) x[i] = i;
        copy<<<1, 64>>>(y, x), wait(), sum = y[0];
        for (int i = 40; i < 64; i++) y[i] = 1;
        for (int i = 0; i < 64; i++) sum += y[i];
        printf("%d", sum);""",
        "804",
    ),
    "a member is never set": (
        """Particle *x = managed<Particle>(32), *y = managed<Particle>(32);
        for (int i = 0; i < 32; i++) x[i].place = i;
        copy<<<1, 32>>>(y, x), wait();
        for (int i = 0; i < 32; i++) { int unused = y[i].unused; sum += y[i].place; }
        printf("%d", sum);""",
        "496",
    ),
    "host and device fill it in turns": (
        """int *x = managed(96), *count = managed(1);
        *count = 0, fill<<<1, 16>>>(x, 1), fill<<<1, 16>>>(x + 80, 1), wait();
        for (int i = 16; i < 48; i++) x[i] = 1;
        fill<<<1, 16>>>(x + 48, 1), wait();
        for (int i = 64; i < 80; i++) x[i] = 0;
        positive<<<1, 96>>>(x, count), wait(), printf("%d", *count);""",
        "80",
    ),
    "any byte may fill it": (
        """int *x = managed(256), *count = managed(1);
        for (int i = 0; i < 256; i++) memset(x + i, i, 4);
        *count = 0, positive<<<1, 256>>>(x, count), wait(), printf("%d", *count);""",
        "127",
    ),
    "random data has our pattern by chance": (
        """int *x = managed(N), *count = managed(1);
        for (int i = 0; i < N; i++) x[i] = i == 9 ? 0x7A9DE3B1 : 0;
        *count = 0, positive<<<1, 32>>>(x, count), wait(), printf("%d", *count);""",
        "1",
    ),
    "a string ends with its allocation": (
        """char *x = managed<char>(7), *y = managed<char>(7);
        for (int i = 0; i < 7; i++) x[i] = "abcdef"[i];
        copy<<<1, 7>>>(y, x), wait(), printf("%c %d %s", y[0], (int)strlen(y), x);""",
        "a 6 abcdef",
    ),
    "the last page is used often, around another thread's launch": (
        """int *x = managed(32);
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 32; i++) x[i] = round ? x[i] + 1 : 0;
            std::thread([=] { fill<<<1, 1>>>(x, 10); wait(); }).join();
        }
        for (int i = 0; i < 100000; i++) x[31]++;
        printf("%d %d", x[0] + x[1], x[31]);""",
        "12 100002",
    ),
}
WRONG = {
    **{
        f"{kind} before a wait": (
            f'{made} fetch(registered(x, n), n, s);\nprintf("%d", x[n / 2]); // here\nwait();',
            "data-race",
        )
        for kind, made in KINDS.items()
    },
    "registered memory is changed while it is sent": (
        """int *x = registered(new int[9](), 9);
        cudaMemcpyAsync(device, x, 36, cudaMemcpyDefault, s);
        x[8] = 1; // here""",
        "data-race",
    ),
    "the other half is read too": (
        """int *x = registered(new int[64], 64);
        fetch(x, 32, s), fetch(x + 32, 32, t), cudaStreamSynchronize(s);
        for (int i = 0; i < 64; i++) sum += x[i]; // here""",
        "data-race",
    ),
    "a kernel branches on the unfilled part": (
        """int *x = managed(64), *count = managed(1);
        for (int i = 0; i < 63; i++) x[i] = i;
        *count = 0, positive<<<1, 64>>>(x, count);""",
        "positive(",
    ),
    "a memset lacks its sizeof": (
        "int *x = managed(N); memset(x, 0, N), positive<<<1, 64>>>(x + N / 4, device);",
        "positive(",
    ),
    "a gap stays between what host and device filled": (
        """int *x = managed(64);
        fill<<<1, 16>>>(x, 1), fill<<<1, 16>>>(x + 48, 1), wait();
        for (int i = 16; i < 47; i++) x[i] = 1;
        positive<<<1, 64>>>(x, device);""",
        "positive(",
    ),
    "the host sums results of the unfilled part": (
        """int *x = managed(64), *y = managed(64);
        for (int i = 0; i < 32; i++) x[i] = i;
        copy<<<1, 64>>>(y, x), wait();
        for (int i = 0; i < 64; i++) sum += y[i];
        printf("%d", sum);""",
        "copy(",
    ),
    "a store one past the end": (
        "int *x = managed(1500);\nfor (int i = 0; i <= 1500; i++) x[i] = i; // here",
        "host-crash",
    ),
    "a load one past the end": (
        """int *x = managed(32);
        fill<<<1, 32>>>(x, 1), wait();
        for (int i = 0; i <= 32; i++) sum += x[i]; // here""",
        "host-crash",
    ),
    **{
        f"a memset past the end, {then}": (
            f"int *x; cudaMallocManaged(&x, 40); // here\nmemset(x, 0, 44), {call};",
            "host-crash",
        )
        for then, call in {"sent": "fill<<<1, 1>>>(x, 1)", "freed": "cudaFree(x)", "left": "sum++"}.items()
    },
}
UNSET = {name: kernel for name, (_, kernel) in WRONG.items() if kernel.endswith("(")}
CASES = ProgramCases(HEAD, {name: body for name, (body, _) in (RIGHT | WRONG).items()})
QUICK = ("vector before a wait", "the host sums results of the unfilled part", "a load one past the end")


def each_of(names):
    marked = (name if name in QUICK else pytest.param(name, marks=pytest.mark.exhaustive) for name in names)
    return pytest.mark.parametrize("name", [*marked])


@each_of(RIGHT)
def test_right_code_passes_with_its_answer(tmp_path, name):
    report = CASES.report(tmp_path, name)
    assert (report["verdict"], report["stdout"]) == ("passed", RIGHT[name][1]), report["findings"]


@each_of(name for name in WRONG if name not in UNSET)
def test_a_mistake_is_named_first_with_its_line(tmp_path, name):
    CASES.check_wrong(tmp_path, name, WRONG[name][1])


@each_of(UNSET)
def test_what_the_host_left_unfilled_is_unwritten_for_a_kernel(tmp_path, name):
    errors = [each for each in CASES.report(tmp_path, name)["findings"] if each["severity"] == "error"]
    line = HEAD[: HEAD.index(f"void {UNSET[name]}")].count("\n") + 1
    assert [(each["code"], each["line"]) for each in errors] == [("uninitialized-read", line)]
