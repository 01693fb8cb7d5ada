#include "solve.h"

enum { THREADS = 128, SPAN = 2 * THREADS };

/* one output per 256 inputs; the first add happens during the load */
static __global__ void shrink(const float *src, float *dst, int len)
{
	__shared__ float v[THREADS];
	int t = threadIdx.x;
	int p = blockIdx.x * SPAN + t;
	float x = 0;
	int w;

	if (p < len)
		x = src[p];
	if (p + THREADS < len)
		x += src[p + THREADS];
	v[t] = x;

	for (w = THREADS / 2; w; w /= 2) {
		__syncthreads();
		if (t < w)
			v[t] = x += v[t + w];
	}
	if (!t)
		dst[blockIdx.x] = x;
}

void solve(const float *in, float *out, int n)
{
	int cap = (n + SPAN - 1) / SPAN;
	int which = 0;
	float *buf[2];

	cudaMalloc(&buf[0], cap * sizeof(float));
	cudaMalloc(&buf[1], cap * sizeof(float));

	while (n > SPAN) {
		int next = (n + SPAN - 1) / SPAN;

		shrink<<<next, THREADS>>>(in, buf[which], n);
		in = buf[which];
		which = !which;
		n = next;
	}
	shrink<<<1, THREADS>>>(in, out, n);

	cudaFree(buf[0]);
	cudaFree(buf[1]);
}
