//! verdict: failed
//! finding: out-of-bounds
//! why: a thread takes five elements but the struct's last member holds four, so the fifth lands past the struct
struct Batch {
    int count;
    float sums[4];
};

__device__ __noinline__ void fill(Batch &batch, const float *a, const float *b) {
    for (int k = 0; k < batch.count; k++) {
        batch.sums[k] = a[k] + b[k]; //! here
    }
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int begin = 5 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (begin >= n) {
        return;
    }
    Batch batch;
    batch.count = min(5, n - begin);
    fill(batch, a + begin, b + begin); //! here
    for (int k = 0; k < batch.count; k++) {
        c[begin + k] = batch.sums[k]; //! here
    }
}
