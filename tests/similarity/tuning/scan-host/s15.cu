/*
 * Lab 7: prefix sum
 *
 * Work-efficient (Blelloch) scan. The sm gives an EXCLUSIVE scan, so every
 * thread keeps its two inputs in registers and adds them back at the end.
 */
#include "solve.h"

#define NUM_T 128
#define PER_BLOCK (NUM_T * 2)

__global__ void sweepKernel(const float *source, float *dest, float *blockTot, int len)
{
    __shared__ float sm[PER_BLOCK];

    int tid = threadIdx.x;
    int start = blockIdx.x * PER_BLOCK;
    float v0 = 0, v1 = 0;

    if (start + 2 * tid < len)     v0  = source[start + 2 * tid];
    if (start + 2 * tid + 1 < len) v1 = source[start + 2 * tid + 1];
    sm[2 * tid]     = v0;
    sm[2 * tid + 1] = v1;

    /* up-sweep */
    int step = 1;
    for (int d = NUM_T; d > 0; d /= 2)
    {
        __syncthreads();
        if (tid < d)
        {
            int bi = step * (2 * tid + 2) - 1;
            sm[bi] += sm[bi - step];
        }
        step *= 2;
    }

    /* the root is the total: save it, then clear it */
    if (tid == 0)
    {
        blockTot[blockIdx.x] = sm[PER_BLOCK - 1];
        sm[PER_BLOCK - 1] = 0;
    }

    /* down-sweep */
    for (int d = 1; d <= NUM_T; d *= 2)
    {
        step /= 2;
        __syncthreads();
        if (tid < d)
        {
            int bi = step * (2 * tid + 2) - 1;
            int ai = bi - step;
            float tmp = sm[ai];
            sm[ai] = sm[bi];
            sm[bi] += tmp;
        }
    }
    __syncthreads();

    if (start + 2 * tid < len)     dest[start + 2 * tid]     = sm[2 * tid] + v0;
    if (start + 2 * tid + 1 < len) dest[start + 2 * tid + 1] = sm[2 * tid + 1] + v1;
}

__global__ void addKernel(float *dest, const float *inc, int len)
{
    int k = blockIdx.x * PER_BLOCK + threadIdx.x;
    if (k >= PER_BLOCK && k < len)
        dest[k] += inc[k / PER_BLOCK - 1];
}

static void doScan(const float *d_in, float *d_out, int len)
{
    int nblk = (len + PER_BLOCK - 1) / PER_BLOCK;
    float *tot = NULL, *totScan = NULL;

    cudaMalloc((void **)&tot, nblk * sizeof(float));
    cudaMalloc((void **)&totScan, nblk * sizeof(float));

    sweepKernel<<<nblk, NUM_T>>>(d_in, d_out, tot, len);
    if (nblk != 1)
    {
        doScan(tot, totScan, nblk);
        addKernel<<<nblk, PER_BLOCK>>>(d_out, totScan, len);
    }

    cudaFree(tot);
    cudaFree(totScan);
}

void solve(const float *in, float *out, int n)
{
    doScan(in, out, n);
}
