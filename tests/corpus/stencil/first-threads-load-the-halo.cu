//! verdict: passed
//! score: 100
//! why: the layout of the usual lecture, with its missing bounds checks added
#define R 8

__device__ int at(const int *in, int i, int n) { return 0 <= i && i < n ? in[i] : 0; }

__global__ void stencil(const int *in, int *out, int n)
{
    __shared__ int temp[256 + 2 * R];
    int g = threadIdx.x + blockIdx.x * blockDim.x, l = threadIdx.x + R;
    temp[l] = at(in, g, n);
    if (threadIdx.x < R) {
        temp[l - R] = at(in, g - R, n);
        temp[l + 256] = at(in, g + 256, n);
    }
    __syncthreads();
    if (g >= n) return;
    int result = 0;
    for (int d = -R; d <= R; d++) result += temp[l + d];
    out[g] = result;
}
