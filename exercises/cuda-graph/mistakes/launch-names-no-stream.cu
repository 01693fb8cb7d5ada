// The kernels go to the default stream, and not to the one that is being captured.
__global__ void spread(const int *heat, int *blurred, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        blurred[i] = (heat[(i + n - 1) % n] + 2 * heat[i] + heat[(i + 1) % n]) / 4;
}

__global__ void warm(const int *blurred, const int *source, int *heat, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        heat[i] = blurred[i] + source[i];
}

void simulate(int *heat, const int *source, int n, int steps)
{
    int *blurred, blocks = (n + 255) / 256;
    cudaMalloc(&blurred, n * sizeof(int));
    cudaStream_t stream;
    cudaStreamCreate(&stream);

    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    spread<<<blocks, 256>>>(heat, blurred, n);
    warm<<<blocks, 256>>>(blurred, source, heat, n);
    cudaStreamEndCapture(stream, &graph);

    cudaGraphExec_t ready;
    cudaGraphInstantiate(&ready, graph);
    for (int step = 0; step < steps; ++step)
        cudaGraphLaunch(ready, stream);
    cudaStreamSynchronize(stream);

    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
    cudaFree(blurred);
}
