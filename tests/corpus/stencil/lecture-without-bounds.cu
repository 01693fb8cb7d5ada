//! verdict: failed
//! finding: out-of-bounds
//! why: the lecture's arrays are padded, and these are not
__global__ void stencil(const int *in, int *out, int n)
{
    __shared__ int temp[272];
    int g = threadIdx.x + blockIdx.x * blockDim.x, l = threadIdx.x + 8;
    temp[l] = g < n ? in[g] : 0;
    if (threadIdx.x < 8) {
        temp[l - 8] = in[g - 8]; //! here
        temp[l + 256] = in[g + 256]; //! here
    }
    __syncthreads();
    int result = 0;
    for (int d = -8; d <= 8; d++) result += temp[l + d];
    if (g < n) out[g] = result;
}
