const int BLOCK = 256;

// reduction over the bits
__global__ void bitTotals(const unsigned *keys, int *tot, int len, int bit)
{
    __shared__ int buf[BLOCK];
    int t = threadIdx.x;
    int g = t + BLOCK * blockIdx.x;
    if (g < len)
        buf[t] = (keys[g] >> bit) & 1;
    else
        buf[t] = 0;
    __syncthreads();
    int h = BLOCK / 2;
    while (h >= 1) {
        if (h > t)
            buf[t] = buf[t] + buf[t + h];
        __syncthreads();
        h >>= 1;
    }
    if (!t)
        tot[blockIdx.x] = buf[0];
}

// sequential, there are not many
__global__ void runningTotals(int *tot, int m)
{
    int acc = 0;
    int k = 0;
    while (k < m) {
        int here = tot[k];
        tot[k] = acc;
        acc = acc + here;
        k++;
    }
    tot[m] = acc;
}

// local scan + final position
__global__ void rearrange(const unsigned *keys, unsigned *res, const int *tot, int len, int bit)
{
    __shared__ int buf[BLOCK];
    int t = threadIdx.x;
    int g = t + BLOCK * blockIdx.x;
    unsigned v = g >= len ? 0 : keys[g];
    int isOne = (v >> bit) & 1;
    buf[t] = isOne;
    __syncthreads();
    for (int h = 1; h < BLOCK; h <<= 1) {
        int left = t < h ? 0 : buf[t - h];
        __syncthreads();
        buf[t] = buf[t] + left;
        __syncthreads();
    }
    if (g >= len)
        return;
    int r = tot[blockIdx.x] + buf[t] - isOne;
    int nz = len - tot[gridDim.x];
    if (isOne)
        res[nz + r] = v;
    else
        res[g - r] = v;
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int m = (n + BLOCK - 1) / BLOCK;
    int *tot;
    cudaMalloc(&tot, (m + 1) * sizeof(int)); // one extra for the grand total
    bitTotals<<<m, BLOCK>>>(in, tot, n, bit);
    runningTotals<<<1, 1>>>(tot, m);
    rearrange<<<m, BLOCK>>>(in, out, tot, n, bit);
    cudaFree(tot);
}
