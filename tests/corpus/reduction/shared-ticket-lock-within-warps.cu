//! verdict: passed
//! why: four lanes of every warp queue at a ticket lock; a block fence is enough for a total in shared memory
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ int nextTicket;
    __shared__ volatile int serving;
    __shared__ float total;
    int i = blockIdx.x * 256 + threadIdx.x;
    if (threadIdx.x == 0) {
        nextTicket = 0;
        serving = 0;
        total = 0.0f;
    }
    __syncthreads();
    float x = i < n ? in[i] : 0.0f;
    for (int d = 4; d > 0; d /= 2) {
        x += __shfl_down_sync(0xffffffff, x, d, 8);
    }
    if (threadIdx.x % 8 == 0) {
        int ticket = atomicAdd(&nextTicket, 1);
        while (serving != ticket) {
        }
        __threadfence_block();
        total += x;
        __threadfence_block();
        serving = ticket + 1;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        out[blockIdx.x] = total;
    }
}
