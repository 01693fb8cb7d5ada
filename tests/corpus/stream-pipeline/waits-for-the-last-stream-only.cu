//! verdict: failed
//! finding: data-race
//! why: the stream that was fed last need not be the last to finish
#include <cstring>

__global__ void square(float *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] *= v[i];
}

void pipeline(const float *in, float *out, int n, int chunk)
{
    float *h, *d;
    cudaMallocHost(&h, 4 * n);
    cudaMalloc(&d, 4 * n);
    memcpy(h, in, 4 * n);
    cudaStream_t s[4], last = 0;
    for (auto &each : s) cudaStreamCreate(&each);
    for (int at = 0; at < n; at += chunk) {
        int len = min(chunk, n - at);
        last = s[at / chunk % 4];
        cudaMemcpyAsync(d + at, h + at, 4 * len, cudaMemcpyHostToDevice, last);
        square<<<(len + 255) / 256, 256, 0, last>>>(d + at, len);
        cudaMemcpyAsync(h + at, d + at, 4 * len, cudaMemcpyDeviceToHost, last);
    }
    cudaStreamSynchronize(last);
    memcpy(out, h, 4 * n); //! here
    cudaFreeHost(h), cudaFree(d);
}
