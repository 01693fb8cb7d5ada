//! verdict: failed
//! finding: out-of-bounds
//! why: one slot of padding between the buffers pushes the last int past the 2048 bytes of dynamic shared memory
struct Buffers {
    int front[256];
    int gap;
    int back[256];
};

__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ Buffers buffers[];
    int *from = buffers->front;
    int *to = buffers->back;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    from[t] = i < n ? in[i] : 0;
    for (int d = 1; d < 256; d *= 2) {
        __syncthreads();
        int sum = from[t] + (t >= d ? from[t - d] : 0); //! here
        to[t] = sum; //! here
        int *old = from;
        from = to;
        to = old;
    }
    if (i < n) {
        out[i] = from[t];
    }
}
