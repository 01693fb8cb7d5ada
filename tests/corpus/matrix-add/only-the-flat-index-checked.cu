//! verdict: passed
//! finding: same-value-race
//! why: a thread past the end of a row stores the next row's sum, which is the value that its owner stores
__global__ void matrix_add(const float *a, const float *b, float *c, int width, int height, int depth)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    int i = (z * height + y) * width + x;
    if (i < width * height * depth) c[i] = a[i] + b[i]; //! here
}
