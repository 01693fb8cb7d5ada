const int BLOCK = 256;

// Write the kernels that you need here.

__global__ void localScan(const unsigned *in, int *pre, int *sums, int n, int bit)
{
    __shared__ int sm[BLOCK];
    const int tid = threadIdx.x;
    const int idx = blockIdx.x * blockDim.x + tid;

    int flag = 0;
    if (idx < n) {
        flag = (in[idx] >> bit) & 1;
    }
    sm[tid] = flag;

    // Kogge-Stone
    for (int step = 1; step < blockDim.x; step <<= 1) {
        __syncthreads();
        int prev = 0;
        if (tid >= step) {
            prev = sm[tid - step];
        }
        __syncthreads();
        sm[tid] += prev;
    }

    if (idx < n) {
        pre[idx] = sm[tid] - flag;
    }
    if (tid == blockDim.x - 1) {
        sums[blockIdx.x] = sm[tid];
    }
}

// thread b adds up everything in front of block b (thread grid gets the total)
__global__ void offsetsKernel(const int *sums, int *offs, int grid)
{
    const int b = blockIdx.x * blockDim.x + threadIdx.x;
    if (b > grid) {
        return;
    }
    int acc = 0;
    for (int k = 0; k < b; k++) {
        acc += sums[k];
    }
    offs[b] = acc;
}

__global__ void scatterKernel(const unsigned *in, unsigned *out, const int *pre, const int *offs, int n, int bit)
{
    const int idx = blockIdx.x * blockDim.x + threadIdx.x;
    if (idx < n) {
        const int numOnes = pre[idx] + offs[blockIdx.x];
        const int numZeros = n - offs[gridDim.x];
        int dest = idx - numOnes;
        if ((in[idx] >> bit) & 1) {
            dest = numZeros + numOnes;
        }
        out[dest] = in[idx];
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    const int grid = (n + BLOCK - 1) / BLOCK;

    int *pre, *sums, *offs;
    cudaMalloc(&pre, sizeof(int) * n);
    cudaMalloc(&sums, sizeof(int) * grid);
    cudaMalloc(&offs, sizeof(int) * (grid + 1));

    localScan<<<grid, BLOCK>>>(in, pre, sums, n, bit);
    offsetsKernel<<<grid / BLOCK + 1, BLOCK>>>(sums, offs, grid);
    scatterKernel<<<grid, BLOCK>>>(in, out, pre, offs, n, bit);
    cudaDeviceSynchronize();

    cudaFree(pre);
    cudaFree(sums);
    cudaFree(offs);
}
