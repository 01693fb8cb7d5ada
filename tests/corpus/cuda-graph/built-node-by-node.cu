//! verdict: passed
//! score: 100
//! why: a kernel node, and a copy node that depends on it
__global__ void step(const int *from, const int *source, int *to, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = (from[i ? i - 1 : n - 1] + 2 * from[i] + from[i + 1 < n ? i + 1 : 0]) / 4 + source[i];
}

void simulate(int *heat, const int *source, int n, int steps)
{
    int *next;
    cudaMalloc(&next, n * sizeof(int));
    cudaGraph_t g;
    cudaGraphCreate(&g, 0);
    void *args[] = {&heat, &source, &next, &n};
    cudaKernelNodeParams p = {};
    p.func = (void *)step;
    p.gridDim = dim3((n + 127) / 128);
    p.blockDim = dim3(128);
    p.kernelParams = args;
    cudaGraphNode_t kernel, copy;
    cudaGraphAddKernelNode(&kernel, g, NULL, 0, &p);
    cudaGraphAddMemcpyNode1D(&copy, g, &kernel, 1, heat, next, n * sizeof(int), cudaMemcpyDeviceToDevice);
    cudaGraphExec_t exec;
    cudaGraphInstantiate(&exec, g, NULL, NULL, 0);
    while (steps--) cudaGraphLaunch(exec, 0);
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(g);
    cudaFree(next);
}
