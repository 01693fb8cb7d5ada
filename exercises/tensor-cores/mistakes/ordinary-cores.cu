// Right, but each product is an instruction of its own.
#include <cuda_fp16.h>

__global__ void gemm(const half *a, const half *b, float *c, int m, int n, int k)
{
    int column = blockIdx.x * 32 + threadIdx.x % 32;
    for (int y = threadIdx.x / 32; y < 32; y += 4) {
        int row = blockIdx.y * 32 + y;
        if (row < m && column < n) {
            float sum = 0;
            for (int i = 0; i < k; ++i)
                sum += __half2float(a[row * k + i]) * __half2float(b[i * n + column]);
            c[row * n + column] = sum;
        }
    }
}
