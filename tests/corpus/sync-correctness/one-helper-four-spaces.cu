//! verdict: passed
//! why: one helper reads through pointers into shared, global, constant and local memory, each inside its own array
__constant__ int zeros[4] = {0, 0, 0, 0};

__device__ __noinline__ int total(const int *from, const int *to) {
    int sum = 0;
    while (to != from) {
        sum += *--to;
    }
    return sum;
}

__global__ void scan(const int *in, int *out, int n) {
    __shared__ int even[8];
    __shared__ int odd[8];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    int group = t / 16;
    int parts[3];
    parts[0] = i < n ? total(in + i - t % 16, in + i + 1) : total(zeros, zeros + 4);
    if (t % 16 == 15) {
        (group % 2 ? odd : even)[group / 2] = parts[0];
    }
    __syncthreads();
    parts[1] = total(even, even + (group + 1) / 2);
    parts[2] = total(odd, odd + group / 2);
    if (i < n) {
        out[i] = total(parts, parts + 3);
    }
}
