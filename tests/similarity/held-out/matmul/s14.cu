#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE + 1], tile_b[TILE][TILE + 1]; // +1 as in the transpose lab
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    int tx = threadIdx.x, ty = threadIdx.y;

    // Kahan summation, I was worried about the tolerance
    float s = 0, lost = 0;

    for (int from = 0; from < k; from += TILE)
    {
        int len = min(TILE, k - from);
        tile_a[ty][tx] = tx < len && row < m ? a[row*k + from + tx] : 0;
        tile_b[ty][tx] = ty < len && column < n ? b[from*n + ty*n + column] : 0;
        __syncthreads();

        for (int w = 0; w < len; w++)
        {
            float term = tile_a[ty][w] * tile_b[w][tx] - lost;
            float next = s + term;
            lost = (next - s) - term;
            s = next;
        }
        __syncthreads();
    }

    if (row < m && column < n) c[row*n + column] = s;
}
