//! verdict: failed
//! finding: api-error
//! why: CUDA refuses cudaMalloc while a capture in the global mode is open
__global__ void step(const int *from, const int *source, int *to, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = (from[i ? i - 1 : n - 1] + 2 * from[i] + from[i + 1 < n ? i + 1 : 0]) / 4 + source[i];
}

void simulate(int *heat, const int *source, int n, int steps)
{
    int *next;
    cudaStream_t s;
    cudaStreamCreate(&s);
    cudaGraph_t g;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cudaMalloc(&next, 4 * n); //! here
    step<<<(n + 255) / 256, 256, 0, s>>>(heat, source, next, n);
    cudaMemcpyAsync(heat, next, 4 * n, cudaMemcpyDeviceToDevice, s);
    cudaStreamEndCapture(s, &g);
    cudaGraphInstantiate(&exec, g);
    for (int k = 0; k < steps; k++) cudaGraphLaunch(exec, s);
    cudaFree(next);
}
