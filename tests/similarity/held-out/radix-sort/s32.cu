#define NTHREADS 1024
#define LOCAL threadIdx.x
#define GLOBAL (threadIdx.x + NTHREADS * blockIdx.x)
#define HAS_BIT(p) (p < n && (in[p] >> bit & 1))
#define LAST (NTHREADS - 1)

// per-block totals
__device__ int totals[NTHREADS];

// Hillis-Steele
__device__ int blockScan(int x)
{
    __shared__ int tmp[NTHREADS];
    for (int off = 1; off < NTHREADS; off += off) {
        tmp[LOCAL] = x;
        __syncthreads();
        if (LOCAL >= off) x += tmp[LOCAL - off];
        __syncthreads();
    }
    return x;
}

__global__ void countPhase(const unsigned *in, int n, int bit)
{
    int pos = GLOBAL;
    int sum = blockScan(HAS_BIT(pos));
    if (LOCAL == LAST) totals[blockIdx.x] = sum;
}

__global__ void scanPhase(int nb)
{
    totals[LOCAL] = blockScan(LOCAL < nb ? totals[LOCAL] : 0);
}

__global__ void movePhase(const unsigned *in, unsigned *out, int n, int bit)
{
    int pos = GLOBAL;
    int f = HAS_BIT(pos);
    int cnt = blockScan(f); // includes me
    if (blockIdx.x > 0) cnt += totals[blockIdx.x - 1];

    if (f) out[n - totals[LAST] + cnt - 1] = in[pos];
    else if (pos < n) out[pos - cnt] = in[pos];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int nb = (n + NTHREADS - 1) / NTHREADS;
    countPhase<<<nb, NTHREADS>>>(in, n, bit);
    scanPhase<<<1, NTHREADS>>>(nb);
    movePhase<<<nb, NTHREADS>>>(in, out, n, bit);
}
