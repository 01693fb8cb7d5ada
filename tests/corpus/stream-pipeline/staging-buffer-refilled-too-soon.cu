//! verdict: failed
//! finding: data-race
//! why: the host writes the next chunk into pinned memory that the last copy may still be reading
#include <cstring>

__global__ void square(float *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] *= v[i];
}

void pipeline(const float *in, float *out, int n, int chunk)
{
    float *stage, *d;
    cudaMallocHost(&stage, 4 * chunk);
    cudaMalloc(&d, 4 * n);
    cudaStream_t s[2];
    cudaStreamCreate(s), cudaStreamCreate(s + 1);
    for (int at = 0, k = 0; at < n; at += chunk, k ^= 1) {
        int len = min(chunk, n - at);
        memcpy(stage, in + at, 4 * len); //! here
        cudaMemcpyAsync(d + at, stage, 4 * len, cudaMemcpyHostToDevice, s[k]);
        square<<<(len + 255) / 256, 256, 0, s[k]>>>(d + at, len);
    }
    cudaMemcpy(out, d, 4 * n, cudaMemcpyDeviceToHost);
    cudaFreeHost(stage), cudaFree(d);
}
