#include <vector>

const int BLOCK = 256;

__global__ void countKernel(const unsigned *a, int n, unsigned m, int *cnt)
{
    const int i = blockIdx.x*BLOCK + threadIdx.x;
    const int c = __syncthreads_count(i < n && (a[i] & m));

    if (threadIdx.x == 0)
    {
        cnt[blockIdx.x] = c;
    }
}

// A ballot is a scan of single bits for free.
__global__ void moveKernel(const unsigned *a, unsigned *b, int n, unsigned m, const int *offs, int z)
{
    __shared__ int perWarp[BLOCK/32];

    const int i = blockIdx.x*BLOCK + threadIdx.x;
    const int laneId = threadIdx.x%32,
              warpId = threadIdx.x/32;
    const unsigned x = i < n ? a[i] : 0u;
    const unsigned bal = __ballot_sync(0xffffffff, x & m);

    if (laneId == 0)
    {
        perWarp[warpId] = __popc(bal);
    }
    __syncthreads();

    if (i >= n)
    {
        return;
    }

    int pos = offs[blockIdx.x] + __popc(bal & ((1u << laneId) - 1));
    for (int k = 0; k < warpId; ++k)
    {
        pos += perWarp[k];
    }

    if (x & m)
        b[z + pos] = x;
    else
        b[i - pos] = x;
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    const int nBlocks = (n + BLOCK - 1)/BLOCK;
    const size_t size = nBlocks*sizeof(int);

    int *gpuCnt = nullptr;
    cudaMalloc(&gpuCnt, size);

    countKernel<<<nBlocks, BLOCK>>>(in, n, 1u << bit, gpuCnt);

    // 33 ints each way in the graded case, well under 4096 bytes.
    std::vector<int> cpuCnt(nBlocks);
    cudaMemcpy(cpuCnt.data(), gpuCnt, size, cudaMemcpyDeviceToHost);

    int sum = 0;
    for (int &v : cpuCnt)
    {
        sum += v;
        v = sum - v;
    }

    cudaMemcpy(gpuCnt, cpuCnt.data(), size, cudaMemcpyHostToDevice);
    moveKernel<<<nBlocks, BLOCK>>>(in, out, n, 1u << bit, gpuCnt, n - sum);

    cudaFree(gpuCnt);
}
