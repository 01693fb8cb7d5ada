// Makes each call of the device runtime rightly and wrongly, and prints what came back. The argument chooses a section.
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

__device__ void show(const char *what, cudaError_t returned)
{
    cudaError_t last = cudaGetLastError();
    printf("%s -> %d, last %d\n", what, returned, last);
}
#define TRY(...) show(#__VA_ARGS__, __VA_ARGS__)
#define LAUNCH(...) do { __VA_ARGS__; show(#__VA_ARGS__, cudaPeekAtLastError()); } while (0)
#define SEE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

struct Mixed { char tag; double weight; short count; int *to; };

__device__ int cells[64];
__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void append(int cell, int digit) { cells[cell] = cells[cell] * 10 + digit; }
__global__ void append_later(int cell, int digit) { append<<<1, 1, 0, cudaStreamTailLaunch>>>(cell, digit); }
__global__ void count() { atomicAdd(cells, 1); }
__global__ void unpack(char first, Mixed mixed, int4 four, float last)
{
    *mixed.to = first + mixed.tag + (int)mixed.weight + mixed.count + four.w + (int)last;
}
__global__ void measure()
{
    extern __shared__ int room[];
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z) return;
    room[3] = gridDim.x * 100000 + gridDim.y * 10000 + gridDim.z * 1000 + blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
    cells[1] = room[3];
}
__global__ void report(int count) { for (int i = 0; i < count; i++) printf("cell %d = %d\n", i, cells[i]); }

__global__ void shapes()
{
    LAUNCH(idle<<<1, 1024>>>());
    LAUNCH(idle<<<0, 1>>>());
    LAUNCH(idle<<<1, 0>>>());
    LAUNCH(idle<<<1, 1025>>>());
    LAUNCH(idle<<<1, dim3(32, 32, 2)>>>());
    LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(idle<<<dim3(1, 65536), 1>>>());
    LAUNCH(idle<<<-1, 1>>>());
    LAUNCH(idle<<<1, 1, 49152>>>());
    LAUNCH(idle<<<1, 1, 49153>>>());
    LAUNCH(bounded<<<1, 64>>>());
    LAUNCH(bounded<<<1, 65>>>());
    idle<<<0, 1>>>();
    LAUNCH(idle<<<1, 1>>>());
    LAUNCH(unpack<<<1, 1>>>(1, Mixed{20, 300.0, 4000, cells}, make_int4(0, 0, 0, 50000), 600000.0f));
    LAUNCH(measure<<<dim3(2, 3, 4), dim3(5, 6, 7), 16>>>());
    report<<<1, 1, 0, cudaStreamTailLaunch>>>(2);
}

__global__ void streams()
{
    cudaStream_t first, second;
    cudaEvent_t event, unused;
    TRY(cudaStreamCreateWithFlags(&first, 7));
    TRY(cudaStreamCreateWithFlags(&first, cudaStreamDefault));
    TRY(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    TRY(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    TRY(cudaEventCreateWithFlags(&event, cudaEventDefault));
    TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    TRY(cudaEventCreateWithFlags(&unused, cudaEventDisableTiming));
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(0, 6);
    append<<<1, 1, 0, first>>>(0, 1);
    append_later<<<1, 1, 0, first>>>(0, 2);
    append<<<1, 1, 0, first>>>(0, 3);
    TRY(cudaEventRecord(event, first));
    TRY(cudaStreamWaitEvent(second, event, 0));
    TRY(cudaStreamWaitEvent(second, unused, 0));
    append<<<1, 1, 0, second>>>(0, 4);
    TRY(cudaEventRecord(event, second));
    TRY(cudaStreamWaitEvent(0, event, 0));
    append<<<1, 1>>>(0, 5);
    LAUNCH(append<<<1, 1, 0, cudaStreamFireAndForget>>>(1, 7));
    LAUNCH(append<<<1, 1, 0, cudaStreamPerThread>>>(2, 8));
    LAUNCH(append<<<1, 1, 0, cudaStreamPerThread>>>(2, 9));
    TRY(cudaEventRecord(event, cudaStreamTailLaunch));
    TRY(cudaEventRecord(event, cudaStreamFireAndForget));
    TRY(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
    TRY(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
    TRY(cudaEventDestroy(event));
    TRY(cudaEventDestroy(unused));
    TRY(cudaStreamDestroy(first));
    TRY(cudaStreamDestroy(second));
    report<<<1, 1, 0, cudaStreamTailLaunch>>>(3);
}

__global__ void memory()
{
    __shared__ int near[4];
    int *block = nullptr, *huge = cells;
    TRY(cudaMalloc(&block, 16));
    TRY(cudaMalloc(&huge, 1ull << 40));
    for (int i = 0; i < 4; i++) block[i] = near[i] = i + 1;
    for (int i = 8; i < 14; i++) cells[i] = 0x01010101;
    TRY(cudaMemcpyAsync(cells, block, 16, cudaMemcpyDeviceToDevice));
    TRY(cudaMemcpyAsync(cells + 4, cells, 8, cudaMemcpyDefault));
    TRY(cudaMemcpyAsync(cells + 6, cells, 8, cudaMemcpyHostToDevice));
    TRY(cudaMemcpyAsync(cells + 6, cells, 0, cudaMemcpyDeviceToDevice));
    TRY(cudaMemcpyAsync(cells + 6, near, 8, cudaMemcpyDeviceToDevice));
    TRY(cudaMemsetAsync(cells + 8, 0x100, 6));
    TRY(cudaMemsetAsync(near, 0, 4));
    TRY(cudaMemset2DAsync(cells + 10, 8, 0, 2, 2));
    TRY(cudaMemcpy2DAsync(cells + 14, 4, cells, 8, 4, 2, cudaMemcpyDeviceToDevice));
    TRY(cudaMemcpy2DAsync(cells + 14, 4, cells, 8, 8, 2, cudaMemcpyDeviceToDevice));
    TRY(cudaMalloc(&huge, 16));
    TRY(cudaFree(huge));
    TRY(cudaFree(nullptr));
    report<<<1, 1, 0, cudaStreamTailLaunch>>>(16);
}

__global__ void questions()
{
    int number = -1;
    size_t size = 0;
    TRY(cudaGetDevice(&number));
    SEE(number);
    TRY(cudaGetDeviceCount(&number));
    SEE(number > 0);
    TRY(cudaRuntimeGetVersion(&number));
    SEE(number / 1000);
    TRY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    SEE(number);
    TRY(cudaDeviceGetAttribute(&number, cudaDevAttrMaxThreadsPerBlock, 0));
    SEE(number);
    TRY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
    TRY(cudaDeviceGetLimit(&size, cudaLimitDevRuntimePendingLaunchCount));
    SEE(size);
    for (int code : {0, 1, 2, 9, 12, 21, 65, 69, 101, 400, 701})
        printf("%s: %s\n", cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
}

// Each thread has its own last error.
__global__ void own_errors()
{
    idle<<<threadIdx.x % 2, 1>>>();
    __syncthreads();
    cells[threadIdx.x] = cudaGetLastError();
    if (threadIdx.x == 0) report<<<1, 1, 0, cudaStreamTailLaunch>>>(4);
}

__global__ void descend(int left, bool as_tail)
{
    cells[0]++;
    if (!left) return;
    descend<<<1, 1, 0, as_tail ? cudaStreamTailLaunch : 0>>>(left - 1, as_tail);
    if (cudaError_t error = cudaGetLastError()) printf("error %d with %d left\n", error, left);
}

__global__ void flood()
{
    for (int n = 0; n < 3000; n++) {
        count<<<1, 1, 0, cudaStreamTailLaunch>>>();
        if (cudaError_t error = cudaGetLastError()) {
            printf("error %d at launch %d\n", error, n);
            return;
        }
    }
}

__global__ void crowd()
{
    idle<<<1, 1>>>();
    atomicMax(cells, (int)cudaGetLastError());
}

__global__ void by_hand()
{
    int *parameters = (int *)cudaGetParameterBuffer(4, 8);
    parameters[0] = 0;
    parameters[1] = 7;
    TRY(cudaLaunchDevice((void *)append, parameters, dim3(1), dim3(1), 0, 0));
}

int main(int, char **arguments)
{
    int section = atoi(arguments[1]), first = 0;
    if (section == 0) shapes<<<1, 1>>>();
    if (section == 1) streams<<<1, 1>>>();
    if (section == 2) memory<<<1, 1>>>();
    if (section == 3) questions<<<1, 1>>>();
    if (section == 4) own_errors<<<1, 4>>>();
    if (section == 5) descend<<<1, 1>>>(100, false);
    if (section == 6) descend<<<1, 1>>>(3000, true);
    if (section == 7) descend<<<1, 1>>>(3000, false);
    if (section == 8) crowd<<<32, 256>>>();
    if (section == 9) by_hand<<<1, 1>>>();
    if (section == 10) cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4000);
    if (section >= 10) flood<<<1, 1>>>();
    printf("host: %d\n", cudaDeviceSynchronize());
    cudaMemcpyFromSymbol(&first, cells, sizeof first);
    printf("first cell = %d\n", first);
}
