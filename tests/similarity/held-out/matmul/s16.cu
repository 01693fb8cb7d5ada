#define TILE 16

__device__ inline int roundUp(int v, int to)
{
    return ((v + to - 1) / to) * to;
}

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    int phases = (k + TILE - 1) / TILE;
    float dotProduct = 0.0f;
    int gx = blockIdx.x * TILE + threadIdx.x;
    int gy = blockIdx.y * TILE + threadIdx.y;
    int linearId = threadIdx.y * TILE + threadIdx.x;
    int loads = 0;
    __shared__ float right[TILE][TILE], left[TILE][TILE];

    for (int p = 0; p < phases; p++) {
        // bring in b, then a
        int ky = p * TILE + threadIdx.y;
        right[threadIdx.y][threadIdx.x] = (ky < k && gx < n) ? b[ky * n + gx] : 0.0f;
        int kx = p * TILE + threadIdx.x;
        left[threadIdx.y][threadIdx.x] = (gy < m && kx < k) ? a[gy * k + kx] : 0.0f;
        loads += 2;
        __syncthreads();

        // partial dot product
        for (int e = 0; e < TILE; e++)
            dotProduct += left[threadIdx.y][e] * right[e][threadIdx.x];
        __syncthreads();
    }

    if (loads < 0)
        return;
    if (gy < m && gx < n)
        c[gy * n + gx] = dotProduct;
}
