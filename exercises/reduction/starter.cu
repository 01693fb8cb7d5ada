// Launched with blocks of 256 threads and 1024 bytes of dynamic shared memory. out starts as zeros.
__global__ void reduce(const float *in, float *out, int n)
{
    extern __shared__ float partial[];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    // 1. Bring one value for each thread into partial[].
    // 2. Add them up in a tree.
    // 3. Let one thread hand in the sum of the block.
}
