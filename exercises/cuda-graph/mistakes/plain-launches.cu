// Right, but with no graph.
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
    for (int step = 0; step < steps; ++step) {
        spread<<<blocks, 256>>>(heat, blurred, n);
        warm<<<blocks, 256>>>(blurred, source, heat, n);
    }
    cudaFree(blurred);
}
