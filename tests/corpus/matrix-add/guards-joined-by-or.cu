//! verdict: failed
//! finding: out-of-bounds
//! why: one axis in range lets a thread through
__global__ void matrix_add(const float *a, const float *b, float *c, int width, int height, int depth)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    int i = (z * height + y) * width + x;
    if (x < width || y < height || z < depth)
        c[i] = a[i] + b[i]; //! here
}
