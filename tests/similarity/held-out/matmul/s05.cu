#include <cstdio>
#include <cstdlib>
#include <cmath>

#define TILE 16
#define IDX(r, c, ld) ((r) * (ld) + (c))

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;
    const bool rowOk = row < m, colOk = column < n;

    float cij = 0.f;
    for (int ka = threadIdx.x, kb = threadIdx.y, done = 0; done < k; done += TILE, ka += TILE, kb += TILE) {
        float va = 0.f, vb = 0.f;
        if (rowOk && ka < k) va = a[IDX(row, ka, k)];
        if (colOk && kb < k) vb = b[IDX(kb, column, n)];

        __syncthreads();  // the previous tiles are finished with
        tile_a[threadIdx.y][threadIdx.x] = va;
        tile_b[threadIdx.y][threadIdx.x] = vb;
        __syncthreads();

        for (int u = 0; u < TILE; ++u)
            cij += tile_a[threadIdx.y][u] * tile_b[u][threadIdx.x];
    }
    if (rowOk && colOk) c[IDX(row, column, n)] = cij;
}

int main()
{
    const int M = 5, N = 20, K = 37;
    float *A, *B, *C;
    cudaMallocManaged(&A, M * K * sizeof(float));
    cudaMallocManaged(&B, K * N * sizeof(float));
    cudaMallocManaged(&C, M * N * sizeof(float));
    for (int i = 0; i < M * K; ++i) A[i] = rand() % 5;
    for (int i = 0; i < K * N; ++i) B[i] = rand() % 5;

    matmul<<<dim3(2, 1), dim3(TILE, TILE)>>>(A, B, C, M, N, K);
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int i = 0; i < M; ++i)
        for (int j = 0; j < N; ++j) {
            float ref = 0;
            for (int l = 0; l < K; ++l) ref += A[IDX(i, l, K)] * B[IDX(l, j, N)];
            wrong += fabs(ref - C[IDX(i, j, N)]) > 1e-3;
        }
    printf("%d wrong\n", wrong);
}
