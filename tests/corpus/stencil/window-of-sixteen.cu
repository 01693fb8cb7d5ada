//! verdict: failed
//! finding: wrong-output
//! why: the loop stops before in[i + 8]
__global__ void stencil(const int *in, int *out, int n)
{
    __shared__ int s[272];
    int base = blockIdx.x * 256;
    for (int j = threadIdx.x; j < 272; j += 256) s[j] = (unsigned)(base + j - 8) < n ? in[base + j - 8] : 0;
    __syncthreads();
    int total = 0;
    for (int d = 0; d < 16; d++) total += s[threadIdx.x + d];
    if (base + threadIdx.x < n) out[base + threadIdx.x] = total;
}
