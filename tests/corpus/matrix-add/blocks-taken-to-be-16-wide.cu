//! verdict: failed
//! finding: output-not-written
//! why: with several layers a block is 8 by 4, so columns 8 to 15 have no thread
__global__ void matrix_add(const float *a, const float *b, float *c, int width, int height, int depth)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < width && y < height && z < depth) {
        int i = (z * height + y) * width + x;
        c[i] = a[i] + b[i];
    }
}
