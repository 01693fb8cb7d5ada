#define TILE 16

// b's tile is kept transposed so that both operands can be read as float4.
// Rows are padded to 20 floats (still 16-byte aligned) against bank conflicts.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ __align__(16) float As[TILE][TILE + 4];
    __shared__ __align__(16) float Bt[TILE][TILE + 4];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    const float4 *u = reinterpret_cast<const float4 *>(As[threadIdx.y]);
    const float4 *v = reinterpret_cast<const float4 *>(Bt[threadIdx.x]);
    float4 s = make_float4(0, 0, 0, 0);

    for (int base = 0; base < k; base += TILE) {
        int2 kk = make_int2(base + threadIdx.x, base + threadIdx.y);
        As[threadIdx.y][threadIdx.x] = (kk.x < k && row < m) ? a[kk.x + k * row] : 0;
        Bt[threadIdx.x][threadIdx.y] = (kk.y < k && column < n) ? b[column + n * kk.y] : 0;
        __syncthreads();

        #pragma unroll
        for (int q = 0; q < TILE / 4; q++) {
            float4 p = u[q], r = v[q];
            s.x += p.x * r.x;
            s.y += p.y * r.y;
            s.z += p.z * r.z;
            s.w += p.w * r.w;
        }
        __syncthreads();
    }

    if (column < n && row < m)
        c[column + n * row] = (s.x + s.y) + (s.z + s.w);
}
