#define TILE 16

/*
 * Tiled matrix multiplication, c = a * b
 */
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    // shared tiles
    __shared__ float tile_a[TILE][TILE],
                     tile_b[TILE][TILE];

    // indices
    int row    = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    int down   = threadIdx.y;
    int across = threadIdx.x;
    float Cvalue = 0;
    int rounds = ceil(k / (float) TILE);

    for (int rd = 0; rd < rounds; ++rd)
    {
        int seen = rd * TILE;

        // fetch, padding with 0
        float fromA = 0.0, fromB = 0.0;
        if ((row < m) && (across < k - seen))  { fromA = a[row * k + seen + across]; }
        if ((column < n) && (down < k - seen)) { fromB = b[(seen + down) * n + column]; }

        tile_a[down][across] = fromA;
        tile_b[down][across] = fromB;

        __syncthreads();

        // dot product
        for (int j = 0; j < TILE; ++j)
            Cvalue += tile_a[down][j] * tile_b[j][across];

        __syncthreads();
    }

    // store
    if ((row < m) && (column < n))
    {
        c[row * n + column] = Cvalue;
    }
}
