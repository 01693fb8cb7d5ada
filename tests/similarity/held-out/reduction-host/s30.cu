#include "solve.h"
#include <stdio.h>
#include <stdlib.h>

#define GROUP 512
#define LID threadIdx.x
#define FLOATS(k) ((k) * sizeof(float))

/* One subtotal for each group of inputs. */
__global__ void subtotals(const float *values, float *sub, int length)
{
	__shared__ float work[GROUP];
	int at = blockIdx.x * GROUP + LID;

	work[LID] = at < length ? values[at] : 0;
	__syncthreads();

	for (int reach = GROUP / 2; reach > 0; reach /= 2) {
		if (LID < reach)
			work[LID] += work[LID + reach];
		__syncthreads();
	}

	if (!LID)
		sub[blockIdx.x] = work[0];
}

/* Brings the subtotals back and adds them. */
static float addOnHost(const float *deviceSub, int groups)
{
	float *local = (float *)malloc(FLOATS(groups));
	cudaMemcpy(local, deviceSub, FLOATS(groups), cudaMemcpyDeviceToHost);

	float grand = 0;
	int g = 0;
	while (g < groups)
		grand = grand + local[g++];

	free(local);
	return grand;
}

void solve(const float *in, float *out, int n)
{
	int groups = 1 + n / GROUP;
	float *sub;
	cudaMalloc((void **)&sub, FLOATS(groups));

	subtotals<<<groups, GROUP>>>(in, sub, n);
	float grand = addOnHost(sub, groups);
	cudaMemcpy(out, &grand, FLOATS(1), cudaMemcpyHostToDevice);

	cudaFree(sub);
}
