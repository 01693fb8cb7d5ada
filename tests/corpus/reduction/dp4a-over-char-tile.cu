//! verdict: passed
//! why: every thread writes its own byte, and the words are read only after the barrier
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ union {
        signed char bytes[256];
        int words[64];
    } tile;
    __shared__ unsigned long long total;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    tile.bytes[t] = i < n ? (signed char)lrintf(in[i] * 8.0f) : 0;
    if (t == 100) {
        total = 0;
    }
    __syncthreads();
    if (t < 64) {
        long long four = __dp4a(tile.words[t], 0x01010101, 0);
        atomicAdd(&total, (unsigned long long)four);
    }
    __syncthreads();
    if (t == 200) {
        out[blockIdx.x] = scalbnf((float)(long long)total, -3);
    }
}
