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

// heat and source point to the device's memory.
void simulate(int *heat, const int *source, int n, int steps)
{
    // 1. Allocate `blurred`, and make a stream.
    // 2. Record one step, which is `spread` and then `warm`, and instantiate it.
    // 3. Launch it for each step, wait, and clean up.
}
