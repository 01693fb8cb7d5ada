//! verdict: failed
//! finding: barrier-divergence
//! why: the object whose destructor holds the barrier lives inside the bounds check, so surplus threads wait at a later barrier
struct Phase {
    __device__ ~Phase() {
        __syncthreads(); //! here
    }
};

__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    if (i < n) {
        Phase loading; //! here
        s[t] = in[i];
    } //! here
    for (int d = 1; d < 256; d *= 2) {
        int left = i < n && t >= d ? s[t - d] : 0;
        __syncthreads(); //! here
        if (i < n) {
            s[t] += left;
        }
        __syncthreads(); //! here
    }
    if (i < n) {
        out[i] = s[t];
    }
}
