//! verdict: failed
//! finding: uninitialized-read
//! why: the constructor sets the count but not the sum, which every call adds to
struct Accumulator {
    float sum; //! here
    int count;
    __device__ Accumulator() : count(0) {}
    __device__ void operator()(float x) {
        sum += x; //! here
        count++;
    }
};

__global__ void reduce(const float *in, float *out, int n) {
    Accumulator acc; //! here
    int begin = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int i = begin; i < min(n, begin + 8); i++) {
        acc(in[i]); //! here
    }
    if (acc.count > 0) {
        atomicAdd(out, acc.sum); //! here
    }
}
