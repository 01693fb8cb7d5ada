//! verdict: passed
//! why: the plain update of the total sits inside a lock that is fenced on taking and before releasing
__device__ int mutex = 0;

struct Guard {
    __device__ Guard() {
        while (atomicCAS(&mutex, 0, 1) != 0) {
            __nanosleep(40);
        }
        __threadfence();
    }
    __device__ ~Guard() {
        __threadfence();
        atomicExch(&mutex, 0);
    }
};

__global__ void reduce(const float *in, float *out, int n) {
    if (threadIdx.x == 0) {
        float sum = 0.0f;
        int end = min(n, (int)(blockIdx.x + 1) * 256);
        for (int i = blockIdx.x * 256; i < end; i++) {
            sum += in[i];
        }
        Guard guard;
        out[0] += sum;
    }
}
