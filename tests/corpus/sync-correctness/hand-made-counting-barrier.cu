//! verdict: passed
//! why: syncwarp, fence, atomic count, poll, fence and syncwarp chain every write of a step before every read of the next
__device__ void meet(int *arrived, int round) {
    __syncwarp();
    if (threadIdx.x % 32 == 0) {
        __threadfence_block();
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < 8 * round) {
        }
        __threadfence_block();
    }
    __syncwarp();
}

__global__ void scan(const int *in, int *out, int n) {
    __shared__ int buffer[2][256];
    __shared__ int arrived;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    if (t == 0) {
        arrived = 0;
    }
    __syncthreads();
    int x = i < n ? in[i] : 0;
    for (int step = 0; step < 8; step++) {
        buffer[step % 2][t] = x;
        meet(&arrived, step + 1);
        if (t >= 1 << step) {
            x += buffer[step % 2][t - (1 << step)];
        }
    }
    if (i < n) {
        out[i] = x;
    }
}
