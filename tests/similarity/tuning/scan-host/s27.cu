/*
 * Lab 7: prefix sum
 *
 * Work-efficient (Blelloch) scan. The tree gives an EXCLUSIVE scan, so every
 * thread keeps its two inputs in registers and adds them back at the end.
 */
#include "solve.h"

#define THREADS 128
#define ELEMS (THREADS * 2)

__global__ void blelloch_scan(const float *g_in, float *g_out, float *g_sums, int count)
{
    __shared__ float tree[ELEMS];

    int t = threadIdx.x;
    int base = blockIdx.x * ELEMS;
    float left = 0, right = 0;

    if (base + 2 * t < count)     left  = g_in[base + 2 * t];
    if (base + 2 * t + 1 < count) right = g_in[base + 2 * t + 1];
    tree[2 * t]     = left;
    tree[2 * t + 1] = right;

    /* up-sweep */
    int offset = 1;
    for (int active = THREADS; active > 0; active /= 2)
    {
        __syncthreads();
        if (t < active)
        {
            int hi = offset * (2 * t + 2) - 1;
            tree[hi] += tree[hi - offset];
        }
        offset *= 2;
    }

    /* the root is the total: save it, then clear it */
    if (t == 0)
    {
        g_sums[blockIdx.x] = tree[ELEMS - 1];
        tree[ELEMS - 1] = 0;
    }

    /* down-sweep */
    for (int active = 1; active <= THREADS; active *= 2)
    {
        offset /= 2;
        __syncthreads();
        if (t < active)
        {
            int hi = offset * (2 * t + 2) - 1;
            int lo = hi - offset;
            float keep = tree[lo];
            tree[lo] = tree[hi];
            tree[hi] += keep;
        }
    }
    __syncthreads();

    if (base + 2 * t < count)     g_out[base + 2 * t]     = tree[2 * t] + left;
    if (base + 2 * t + 1 < count) g_out[base + 2 * t + 1] = tree[2 * t + 1] + right;
}

__global__ void uniform_add(float *g_out, const float *g_incr, int count)
{
    int idx = blockIdx.x * ELEMS + threadIdx.x;
    if (idx >= ELEMS && idx < count)
        g_out[idx] += g_incr[idx / ELEMS - 1];
}

static void scan_level(const float *d_in, float *d_out, int count)
{
    int grid = (count + ELEMS - 1) / ELEMS;
    float *d_sums = NULL, *d_incr = NULL;

    cudaMalloc((void **)&d_sums, grid * sizeof(float));
    cudaMalloc((void **)&d_incr, grid * sizeof(float));

    blelloch_scan<<<grid, THREADS>>>(d_in, d_out, d_sums, count);
    if (grid != 1)
    {
        scan_level(d_sums, d_incr, grid);
        uniform_add<<<grid, ELEMS>>>(d_out, d_incr, count);
    }

    cudaFree(d_sums);
    cudaFree(d_incr);
}

void solve(const float *in, float *out, int n)
{
    scan_level(in, out, n);
}
