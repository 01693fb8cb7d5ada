#include "solve.h"

#define N_THREADS 512

/* First kernel: prefix sum inside a block, using shared memory */
__global__ void partialScan(const float *in, float *out, float *ends, int n)
{
   __shared__ float sdata[N_THREADS];
   int index = threadIdx.x + blockIdx.x * blockDim.x; /* global position */

   /* pad with zeros */
   sdata[threadIdx.x] = 0.0;
   if (index < n)
      sdata[threadIdx.x] = in[index];
   __syncthreads();

   for (int r = 0; r < 9; r++)
   {
      int from = (int)threadIdx.x - (1 << r); /* neighbour 2^r away */
      float newVal = sdata[threadIdx.x];
      if (from >= 0)
         newVal += sdata[from];
      __syncthreads(); /* wait for reads */
      sdata[threadIdx.x] = newVal;
      __syncthreads(); /* wait for writes */
   }

   ends[blockIdx.x] = sdata[N_THREADS - 1];
   if (index < n)
      out[index] = sdata[threadIdx.x];
}

/* Second kernel: connect the blocks */
__global__ void finish(float *out, float *ends, int n)
{
   int index = threadIdx.x + blockIdx.x * blockDim.x;
   if (index >= n)
      return;
   if (blockIdx.x >= 1)
      out[index] += ends[blockIdx.x - 1];
}

void solve(const float *in, float *out, int n)
{
   int nBlocks = (n + N_THREADS - 1) / N_THREADS; /* round up */
   float *ends;
   cudaMalloc(&ends, sizeof(float) * nBlocks);
   partialScan<<<nBlocks, N_THREADS>>>(in, out, ends, n);
   cudaDeviceSynchronize();
   finish<<<nBlocks, N_THREADS>>>(out, ends, n);
   cudaDeviceSynchronize();
   cudaFree(ends); /* clean up */
}
