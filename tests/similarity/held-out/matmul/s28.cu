#define TILE 16

// Fill one pair of tiles starting at position p along k
__device__ void stage(float ta[TILE][TILE], float tb[TILE][TILE], const float* a, const float* b,
                      int i, int j, int p, int m, int n, int k) {
	const int x = threadIdx.x;
	const int y = threadIdx.y;
	if (i < m && p + x < k) {
		ta[y][x] = __ldg(&a[i * k + p + x]);
	} else {
		ta[y][x] = 0.f;
	}
	if (j < n && p + y < k) {
		tb[y][x] = __ldg(&b[(p + y) * n + j]);
	} else {
		tb[y][x] = 0.f;
	}
}

__global__ void __launch_bounds__(TILE * TILE) matmul(const float* __restrict__ a, const float* __restrict__ b,
                                                      float* __restrict__ c, int m, int n, int k) {
	// ping-pong tiles
	__shared__ float tile_a[2][TILE][TILE];
	__shared__ float tile_b[2][TILE][TILE];
	const int x = threadIdx.x;
	const int y = threadIdx.y;
	const int i = blockIdx.y * TILE + y;
	const int j = blockIdx.x * TILE + x;

	stage(tile_a[0], tile_b[0], a, b, i, j, 0, m, n, k);
	float sum = 0.f;
	int ahead = TILE;
	int w = 0;
	while (ahead < k + TILE) {
		__syncthreads();
		if (k > ahead) {
			stage(tile_a[1 - w], tile_b[1 - w], a, b, i, j, ahead, m, n, k);
		}
		#pragma unroll
		for (int t = 0; t < TILE; ++t) {
			sum = sum + tile_a[w][y][t] * tile_b[w][t][x];
		}
		ahead += TILE;
		w = 1 - w;
	}

	if (i < m && j < n) {
		c[i * n + j] = sum;
	}
}
