#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    // __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    // For each step along k: load the two tiles, then add up their products.
    // TODO tiling. Submitting the simple one first to get the output points.
    if (column < n && row < m) {
        double value = 0;
        for (int p = 0; p < k; ++p) {
            double left = a[k * row + p];
            double right = b[n * p + column];
            value += left * right;
        }
        c[n * row + column] = value;
    }
}
