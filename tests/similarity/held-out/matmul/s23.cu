#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float sA[TILE][TILE], sB[TILE][TILE];
    const int tRow = threadIdx.y;
    const int tCol = threadIdx.x;
    const int gRow = blockIdx.y * TILE + tRow;
    const int gCol = blockIdx.x * TILE + tCol;
    const bool square = (m == n) && (n == k);

    if (k < 0)
    {
        return;
    }

    float result = 0.f;
    int begin = 0;
    while (begin < k)
    {
        // out-of-range entries are padded
        sA[tRow][tCol] = (gRow < m && begin + tCol < k) ? a[static_cast<size_t>(gRow) * k + begin + tCol] : 0.f;
        sB[tRow][tCol] = (begin + tRow < k && gCol < n) ? b[static_cast<size_t>(begin + tRow) * n + gCol] : 0.f;
        __syncthreads();

        #pragma unroll
        for (int d = 0; d <= TILE - 1; d++)
        {
            result = fmaf(sA[tRow][d], sB[d][tCol], result);
        }
        __syncthreads();

        begin = begin + TILE;
    }

    if (gRow < m && gCol < n)
    {
        c[static_cast<size_t>(gRow) * n + gCol] = result;
    }
}
