//! verdict: failed
//! finding: data-race
//! why: the fence comes after the flag instead of before it, so the carry is not handed over
__global__ void scan(const int *in, int *out, int n) {
    __shared__ int carry[9];
    __shared__ int turn;
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    int i = blockIdx.x * 256 + threadIdx.x;
    if (threadIdx.x == 0) {
        carry[0] = 0;
        turn = 0;
    }
    __syncthreads();
    int x = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d *= 2) {
        int left = __shfl_up_sync(0xffffffff, x, d);
        x += lane >= d ? left : 0;
    }
    int before = 0;
    if (lane == 31) {
        while (atomicAdd(&turn, 0) != warp) {
        }
        before = carry[warp]; //! here
        carry[warp + 1] = before + x; //! here
        atomicAdd(&turn, 1);
        __threadfence_block();
    }
    x += __shfl_sync(0xffffffff, before, 31);
    if (i < n) {
        out[i] = x;
    }
}
