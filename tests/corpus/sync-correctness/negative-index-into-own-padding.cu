//! verdict: passed
//! why: the pointer starts in the middle of the array, so its negative indices land in the zeroed first half
template <int D>
__device__ void step(int *row, int t) {
    int left = row[t - D];
    __syncthreads();
    row[t] += left;
    __syncthreads();
    if constexpr (D < 128) {
        step<2 * D>(row, t);
    }
}

__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ __align__(4) unsigned char raw[];
    int *row = reinterpret_cast<int *>(raw + 2048) - 256;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    row[-1 - t] = 0;
    row[t] = i < n ? in[i] : 0;
    __syncthreads();
    step<1>(row, t);
    if (i < n) {
        out[i] = row[t];
    }
}
