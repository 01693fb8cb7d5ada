#define TILE 16
#define TY threadIdx.y
#define TX threadIdx.x
#define PHASES (k - 1) / TILE + 1;
#define OWNS (row < m && column < n)

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + TY;
    int column = blockIdx.x * TILE + TX;

    int r = TY;
    int s = TX;
    float dot = 0.0;

    for (int p = 0; p < PHASES; p++) {
        int k0 = p * TILE;

        // zero if out of range
        bool okA = row < m && k0 + s < k;
        tile_a[r][s] = okA ? a[row * k + k0 + s] : 0;

        bool okB = k0 + r < k && column < n;
        tile_b[r][s] = okB ? b[(k0 + r) * k + column] : 0;

        __syncthreads();

        if (OWNS) {
            for (int i = 0; i < TILE; i++) {
                dot += tile_a[r][i] * tile_b[i][s];
            }
        }

        __syncthreads();
    }

    // result
    if (OWNS) {
        c[row * n + column] = dot;
    }
}
