//! verdict: passed
//! why: surplus threads set only the flag of their job; whole jobs are copied, but unset members are never used
struct __align__(16) Job {
    bool valid;
    int index;
    float x;
    float y;
};

__device__ __noinline__ void run(Job job, float *c) {
    if (job.valid) {
        c[job.index] = job.x + job.y;
    }
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    __shared__ Job jobs[1024];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    jobs[threadIdx.x].valid = i < n;
    if (i < n) {
        jobs[threadIdx.x].index = i;
        jobs[threadIdx.x].x = a[i];
        jobs[threadIdx.x].y = b[i];
    }
    __syncthreads();
    Job mine = jobs[blockDim.x - 1 - threadIdx.x];
    run(mine, c);
}
