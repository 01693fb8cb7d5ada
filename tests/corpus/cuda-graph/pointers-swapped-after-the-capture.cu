//! verdict: failed
//! finding: wrong-output
//! why: a graph keeps the arguments that it was captured with, so every launch does the first step again
#include <utility>

__global__ void step(const int *from, const int *source, int *to, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = (from[i ? i - 1 : n - 1] + 2 * from[i] + from[i + 1 < n ? i + 1 : 0]) / 4 + source[i];
}

void simulate(int *heat, const int *source, int n, int steps)
{
    int *spare;
    cudaMalloc(&spare, 4 * n);
    int *from = heat, *to = spare;
    cudaStream_t s;
    cudaStreamCreate(&s);
    cudaGraph_t g;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    step<<<(n + 255) / 256, 256, 0, s>>>(from, source, to, n);
    cudaStreamEndCapture(s, &g);
    cudaGraphInstantiate(&exec, g);
    for (int k = 0; k < steps; k++) {
        cudaGraphLaunch(exec, s);
        std::swap(from, to);
    }
    if (from != heat) cudaMemcpy(heat, from, 4 * n, cudaMemcpyDeviceToDevice);
    cudaFree(spare);
}
