//! verdict: failed
//! finding: wrong-output
//! why: right for one block, but the zeros of every block belong before the ones of the first
__global__ void split(const unsigned *in, unsigned *out, int n, int bit)
{
    __shared__ bool one[256];
    int base = blockIdx.x * 256, t = threadIdx.x, here = min(256, n - base);
    one[t] = t < here && (in[base + t] >> bit & 1);
    int ones = __syncthreads_count(one[t]), before = 0;
    for (int j = 0; j < t; j++) before += one[j];
    if (t < here) out[base + (one[t] ? here - ones + before : t - before)] = in[base + t];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) { split<<<(n + 255) / 256, 256>>>(in, out, n, bit); }
