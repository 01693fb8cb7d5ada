// Each key takes the next free place, zeros from the front and ones from the back. That keeps no order.
__global__ void place(const unsigned *in, unsigned *out, int *taken, int n, int bit)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int is_one = in[i] >> bit & 1;
        int rank = atomicAdd(&taken[is_one], 1);
        out[is_one ? n - 1 - rank : rank] = in[i];
    }
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int *taken;
    cudaMalloc(&taken, 2 * sizeof(int));
    cudaMemset(taken, 0, 2 * sizeof(int));
    place<<<(n + 255) / 256, 256>>>(in, out, taken, n, bit);
    cudaFree(taken);
}
