//! verdict: failed
//! finding: output-not-written
//! why: the grid is laid out with x along a row, so a wide matrix is not covered
__global__ void matrix_add(const float *a, const float *b, float *c, int width, int height, int depth)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    int layer = blockIdx.z * blockDim.z + threadIdx.z;
    if (row >= height || col >= width || layer >= depth) return;
    int i = layer * width * height + row * width + col;
    c[i] = a[i] + b[i];
}
