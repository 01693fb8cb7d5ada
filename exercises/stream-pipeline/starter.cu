#include <algorithm>
#include <cstring>

__global__ void square(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= values[i];
}

// in and out point to ordinary host memory, which is not pinned.
void pipeline(const float *in, float *out, int n, int chunk)
{
    // 1. Make the streams, the device's buffer and pinned memory.
    // 2. For each chunk, queue a copy in, the kernel and a copy out.
    // 3. Wait, and clean up.
}
