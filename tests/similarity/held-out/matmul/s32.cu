#define TILE 16

/* Pointers walk along a's row and down b's column; `left` is what remains of k. */
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
	__shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
	int row = blockIdx.y * TILE + threadIdx.y;
	int column = blockIdx.x * TILE + threadIdx.x;
	const float *pa = a + row * k + threadIdx.x;
	const float *pb = b + threadIdx.y * n + column;
	float *mine_a = &tile_a[threadIdx.y][threadIdx.x];
	float *mine_b = &tile_b[threadIdx.y][threadIdx.x];
	float r = 0;
	int left, i;

	for (left = k; left > 0; left -= TILE) {
		*mine_a = row < m && threadIdx.x < left ? *pa : 0;
		*mine_b = column < n && threadIdx.y < left ? *pb : 0;
		pa += TILE;
		pb += TILE * n;
		__syncthreads();
		for (i = 0; i < TILE && i < left; i++)
			r += tile_a[threadIdx.y][i] * tile_b[i][threadIdx.x];
		__syncthreads();
	}
	if (row < m && column < n)
		*(c + row * n + column) = r;
}
