#include "solve.h"

// one step of hillis steele over the whole array
__global__ void step(const float *a, float *b, int n, int gap)
{
	int i = blockDim.x * blockIdx.x + threadIdx.x;
	if (i >= n) return;
	b[i] = i < gap ? a[i] : a[i] + a[i - gap];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
	size_t bytes = sizeof(float) * n;
	float *ping, *pong;
	cudaMalloc(&ping, bytes);
	cudaMalloc(&pong, bytes);
	cudaMemcpy(ping, in, bytes, cudaMemcpyDeviceToDevice);

	// n log n work, I know, but it is only 22 launches
	for (int gap = 1; gap < n; gap += gap) {
		step<<<(n + 511) / 512, 512>>>(ping, pong, n, gap);
		float *t = ping;
		ping = pong;
		pong = t;
	}

	cudaMemcpy(out, ping, bytes, cudaMemcpyDeviceToDevice);
	cudaFree(ping);
	cudaFree(pong);
}
