//! verdict: passed
//! why: each warp publishes its aggregate and later its prefix with release stores, and later warps acquire the state before reading either
#include <cuda/atomic>

enum { EMPTY, AGGREGATE, PREFIX };
using State = cuda::atomic_ref<int, cuda::thread_scope_block>;

__global__ void scan(const int *in, int *out, int n) {
    __shared__ int state[8];
    __shared__ int aggregate[8];
    __shared__ int prefix[8];
    int lane = threadIdx.x % 32;
    int warp = threadIdx.x / 32;
    int i = blockIdx.x * 256 + threadIdx.x;
    if (lane == 0) {
        state[warp] = EMPTY;
    }
    __syncthreads();
    int x = i < n ? in[i] : 0;
    for (int d = 1; d < 32; d *= 2) {
        int left = __shfl_up_sync(0xffffffff, x, d);
        x += lane >= d ? left : 0;
    }
    int before = 0;
    if (lane == 31) {
        aggregate[warp] = x;
        State(state[warp]).store(AGGREGATE, cuda::memory_order_release);
        for (int w = warp - 1; w >= 0; w--) {
            int seen;
            do {
                seen = State(state[w]).load(cuda::memory_order_acquire);
            } while (seen == EMPTY);
            if (seen == PREFIX) {
                before += prefix[w];
                break;
            }
            before += aggregate[w];
        }
        prefix[warp] = before + x;
        State(state[warp]).store(PREFIX, cuda::memory_order_release);
    }
    before = __shfl_sync(0xffffffff, before, 31);
    if (i < n) {
        out[i] = before + x;
    }
}
