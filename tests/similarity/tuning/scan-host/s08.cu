#include "solve.h"
#include <vector>

static const int TPB = 512;

struct Level {
    float *data;
    int size;
};

// Double-buffered, so one barrier per round is enough.
__global__ void localScan(Level cur, Level parent)
{
    __shared__ float buf[2][TPB];
    const int me = threadIdx.x;
    const int pos = blockIdx.x * TPB + me;
    int rd = 0;

    buf[rd][me] = pos < cur.size ? cur.data[pos] : 0.0f;
    for (int hop = 1; hop < TPB; hop <<= 1, rd ^= 1) {
        __syncthreads();
        buf[rd ^ 1][me] = buf[rd][me] + (me >= hop ? buf[rd][me - hop] : 0.0f);
    }
    if (pos < cur.size) cur.data[pos] = buf[rd][me];
    if (me + 1 == TPB) parent.data[blockIdx.x] = buf[rd][me];
}

__global__ void pushDown(Level cur, Level parent)
{
    const int pos = blockIdx.x * TPB + threadIdx.x;
    if (blockIdx.x == 0 || pos >= cur.size) return;
    cur.data[pos] += parent.data[blockIdx.x - 1];
}

void solve(const float *in, float *out, int n)
{
    cudaMemcpy(out, in, n * sizeof(float), cudaMemcpyDeviceToDevice);

    std::vector<Level> levels{{out, n}};
    while (levels.back().size > 1) {
        Level next{nullptr, (levels.back().size + TPB - 1) / TPB};
        cudaMalloc(&next.data, next.size * sizeof(float));
        localScan<<<next.size, TPB>>>(levels.back(), next);
        levels.push_back(next);
    }

    while (levels.size() > 1) {
        Level top = levels.back();
        levels.pop_back();
        pushDown<<<top.size, TPB>>>(levels.back(), top);
        cudaFree(top.data);
    }
}
