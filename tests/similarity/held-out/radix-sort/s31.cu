// 1024 threads: at most 512 blocks, so ONE block can scan all the counts
const int BLOCK = 1024;

__device__ int g_ones[BLOCK];

__device__ int inclusive(int v)
{
    __shared__ int buf[BLOCK];
    for (int w = 1; w < BLOCK; w += w) {
        buf[threadIdx.x] = v;
        __syncthreads();
        if (threadIdx.x >= w) v += buf[threadIdx.x - w];
        __syncthreads();
    }
    return v;
}

__global__ void k1(const unsigned *in, int n, int bit)
{
    int i = threadIdx.x + BLOCK * blockIdx.x;
    int c = inclusive(i < n && (in[i] >> bit & 1));
    if (threadIdx.x == BLOCK - 1) g_ones[blockIdx.x] = c;
}

__global__ void k2(int used)
{
    g_ones[threadIdx.x] = inclusive(threadIdx.x < used ? g_ones[threadIdx.x] : 0);
}

__global__ void k3(const unsigned *in, unsigned *out, int n, int bit)
{
    int i = threadIdx.x + BLOCK * blockIdx.x;
    int one = i < n && (in[i] >> bit & 1);
    int upto = inclusive(one);
    if (blockIdx.x > 0) upto += g_ones[blockIdx.x - 1];

    if (one) out[n - g_ones[BLOCK - 1] + upto - 1] = in[i];
    else if (i < n) out[i - upto] = in[i];
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int used = (n + BLOCK - 1) / BLOCK;
    k1<<<used, BLOCK>>>(in, n, bit);
    k2<<<1, BLOCK>>>(used);
    k3<<<used, BLOCK>>>(in, out, n, bit);
}
