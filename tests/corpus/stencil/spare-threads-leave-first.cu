//! verdict: failed
//! finding: uninitialized-read or barrier-divergence
//! why: the threads that leave were to write the zeros after the last element
__global__ void stencil(const int *in, int *out, int n)
{
    __shared__ int temp[272];
    int g = threadIdx.x + blockIdx.x * blockDim.x, l = threadIdx.x + 8;
    if (g >= n) return;
    temp[l] = in[g];
    if (threadIdx.x < 8) {
        temp[l - 8] = g >= 8 ? in[g - 8] : 0;
        temp[l + 256] = g + 256 < n ? in[g + 256] : 0;
    }
    __syncthreads();
    int result = 0;
    for (int d = -8; d <= 8; d++) result += temp[l + d];
    out[g] = result;
}
