#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    int i = threadIdx.y;
    int j = threadIdx.x;

    if (row >= m || column >= n)
        return;   // outside c, nothing to do

    c[row * n + column] = 0;

    // For each step along k: load the two tiles, then add up their products.
    int offset = 0;
    while (offset < k)
    {
        if (offset + j < k) tile_a[i][j] = a[row * k + (offset + j)];
        else tile_a[i][j] = 0;

        if (offset + i < k) tile_b[i][j] = b[(offset + i) * n + column];
        else tile_b[i][j] = 0;

        __syncthreads();

        float part = 0;
        for (int l = 0; l < TILE; l++)
        {
            part += tile_a[i][l] * tile_b[l][j];
        }
        c[row * n + column] += part;

        offset += TILE;
        __syncthreads();
    }
}
