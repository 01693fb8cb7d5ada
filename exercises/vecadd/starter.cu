// Launched with ceil(n / blockDim.x) blocks, so there may be more threads than elements.
__global__ void vecadd(const float *a, const float *b, float *c, int n)
{
    // Work out which element belongs to this thread, and add it if it exists.
}
