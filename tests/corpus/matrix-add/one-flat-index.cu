//! verdict: passed
//! why: the threads are numbered through the whole grid, which has at least as many as there are elements
__global__ void matrix_add(const float *a, const float *b, float *c, int width, int height, int depth)
{
    size_t block = (blockIdx.z * (size_t)gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    size_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    size_t id = block * (blockDim.x * blockDim.y * blockDim.z) + thread;
    if (id < (size_t)width * height * depth) c[id] = a[id] + b[id];
}
