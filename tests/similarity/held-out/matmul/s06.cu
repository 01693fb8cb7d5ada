#define TILE 16

struct Matrix {
    const float *data;
    int height;
    int width;
};

typedef float Tile[TILE][TILE];

/**
 * Copies one tile of a matrix to shared memory. The whole block calls this.
 * tileRow and tileColumn are counted in tiles, not in elements.
 */
__device__ void loadTile(Tile destination, Matrix source, int tileRow, int tileColumn)
{
    int sourceRow = tileRow * TILE + threadIdx.y;
    int sourceColumn = tileColumn * TILE + threadIdx.x;
    float value = 0.0f;
    if (sourceRow < source.height && sourceColumn < source.width)
    {
        value = source.data[sourceRow * source.width + sourceColumn];
    }
    destination[threadIdx.y][threadIdx.x] = value;
}

/**
 * This thread's element of the product of two tiles.
 */
__device__ float multiplyTiles(Tile left, Tile right)
{
    float product = 0.0f;
    for (int index = 0; index < TILE; index++)
    {
        product += left[threadIdx.y][index] * right[index][threadIdx.x];
    }
    return product;
}

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    Matrix matrixA = {a, m, k};
    Matrix matrixB = {b, k, n};
    float result = 0.0f;

    for (int step = 0; step * TILE < k; step++)
    {
        loadTile(tile_a, matrixA, blockIdx.y, step);
        loadTile(tile_b, matrixB, step, blockIdx.x);
        __syncthreads();
        result += multiplyTiles(tile_a, tile_b);
        __syncthreads();
    }

    bool hasElement = row < m && column < n;
    if (hasElement)
    {
        c[row * n + column] = result;
    }
}
