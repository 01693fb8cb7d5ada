#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    const int tx = threadIdx.x;
    const int ty = threadIdx.y;
    float acc = 0;

    for (int step = 0; step < k; step += TILE) {
        // Every thread loads, even when it has no element of c.
        if (row < m && step + tx < k) {
            tile_a[ty][tx] = a[row * k + step + tx];
        } else {
            tile_a[ty][tx] = 0;
        }

        if (column < n && step + ty < k) {
            tile_b[ty][tx] = b[(step + ty) * n + column];
        } else {
            tile_b[ty][tx] = 0;
        }

        __syncthreads(); // tiles are complete

        #pragma unroll
        for (int i = 0; i < TILE; ++i) {
            acc += tile_a[ty][i] * tile_b[i][tx];
        }

        __syncthreads(); // tiles may be replaced
    }

    if (row < m && column < n) {
        c[row * n + column] = acc;
    }
}
