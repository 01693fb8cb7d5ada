//! verdict: failed
//! finding: warp-race
//! why: only a vote stands between lane 0's store of the offset and the other lanes' loads, and votes order nothing
__global__ void scan(const int *in, int *out, int n) {
    __shared__ int s[256];
    __shared__ int offset[8];
    int t = threadIdx.x;
    int first = t / 32 * 32;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    if (t == first) {
        int sum = 0;
        for (int k = 0; k < first; k++) {
            sum += s[k];
        }
        offset[t / 32] = sum; //! here
    }
    if (__any_sync(0xffffffff, i < n)) {
        int sum = offset[t / 32]; //! here
        for (int k = first; k <= t; k++) {
            sum += s[k];
        }
        if (i < n) {
            out[i] = sum;
        }
    }
}
