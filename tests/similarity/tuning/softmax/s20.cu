#define BLOCK 256
#define PER_THREAD 17   /* 17 * 256 >= 4099 */

/* The row is read from global memory once and then lives in registers. */
__global__ void softmax(const float *in, float *out, int width)
{
	__shared__ float maxes[BLOCK], sums[BLOCK];
	const float *row = in + blockIdx.x * width;
	float x[PER_THREAD];
	float hi = -INFINITY, acc = 0.0f;
	int me = threadIdx.x;
	int k, d;

#pragma unroll
	for (k = 0; k < PER_THREAD; k++) {
		x[k] = k * BLOCK + me < width ? row[k * BLOCK + me] : -INFINITY;
		hi = fmaxf(hi, x[k]);
	}
	maxes[me] = hi;
	for (d = 128; d >= 1; d /= 2) {
		__syncthreads();
		if (me < d && maxes[me + d] > maxes[me])
			maxes[me] = maxes[me + d];
	}
	__syncthreads();

#pragma unroll
	for (k = 0; k < PER_THREAD; k++)
		acc += x[k] = __expf(x[k] - maxes[0]);	/* padding becomes 0 */
	sums[me] = acc;
	for (d = 128; d >= 1; d /= 2) {
		__syncthreads();
		if (me < d)
			sums[me] += sums[me + d];
	}
	__syncthreads();

#pragma unroll
	for (k = 0; k < PER_THREAD; k++)
		if (k * BLOCK + me < width)
			out[blockIdx.x * width + k * BLOCK + me] = x[k] / sums[0];
}
