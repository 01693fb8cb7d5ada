#define TILE 16
#define X threadIdx.x
#define Y threadIdx.y
#define WAIT __syncthreads()
#define LOAD_IF(cond, ptr) ((cond) ? *(ptr) : 0)

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    int j, todo;
    float value = 0;
    int column = blockIdx.x * TILE + X;
    int row = blockIdx.y * TILE + Y;
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];

    // where I write in the tiles, and where I read in the matrices
    float *dstB = &tile_b[Y][X];
    const float *srcB = b + Y * n + column;
    float *dstA = &tile_a[Y][X];
    const float *srcA = a + row * k + X;

    for (todo = k; todo > 0; todo -= TILE)
    {
        *dstB = LOAD_IF(column < n && Y < todo, srcB);
        *dstA = LOAD_IF(row < m && X < todo, srcA);
        WAIT;

        for (j = 0; j < TILE && j < todo; j++)
        {
            value += tile_a[Y][j] * tile_b[j][X];
        }
        WAIT;

        // advance
        srcB += TILE * n;
        srcA += TILE;
    }

    if (row < m && column < n)
    {
        *(c + row * n + column) = value;
    }
}
