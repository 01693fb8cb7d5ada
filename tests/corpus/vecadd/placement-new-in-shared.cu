//! verdict: passed
//! why: each thread builds an object in its own slot, and another thread calls it after the barrier
#include <new>

struct Task {
    __device__ virtual void run(float *c) const {}
};

struct AddTask : Task {
    int index;
    float x;
    float y;
    __device__ AddTask(int i, float p, float q) : index(i), x(p), y(q) {}
    __device__ void run(float *c) const override { c[index] = x + y; }
};

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    __shared__ __align__(8) unsigned char arena[1024][sizeof(AddTask)];
    __shared__ Task *tasks[1024];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    if (i < n) {
        tasks[t] = new (arena[t]) AddTask(i, a[i], b[i]);
    } else {
        tasks[t] = new (arena[t]) Task;
    }
    __syncthreads();
    tasks[(t + 37) % blockDim.x]->run(c);
}
