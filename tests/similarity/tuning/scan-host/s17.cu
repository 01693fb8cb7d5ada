#include "solve.h"

#define N_THREADS 512

// Write the kernels that you need here.
__global__ void partialScan(const float *in, float *out, float *ends, int n)
{
   __shared__ float sdata[N_THREADS];
   int index = threadIdx.x + blockIdx.x * blockDim.x;

   sdata[threadIdx.x] = 0.0;
   if (index < n)
      sdata[threadIdx.x] = in[index];
   __syncthreads();

   // log2(512) = 9 rounds
   for (int r = 0; r < 9; r++)
   {
      int from = (int)threadIdx.x - (1 << r);
      float newVal = sdata[threadIdx.x];
      if (from >= 0)
         newVal += sdata[from];
      __syncthreads();
      sdata[threadIdx.x] = newVal;
      __syncthreads();
   }

   ends[blockIdx.x] = sdata[N_THREADS - 1];
   if (index < n)
      out[index] = sdata[threadIdx.x];
}

__global__ void finish(float *out, float *ends, int n)
{
   int index = threadIdx.x + blockIdx.x * blockDim.x;
   if (index >= n)
      return;
   if (blockIdx.x >= 1)
      out[index] += ends[blockIdx.x - 1];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[i] ends up as the sum of in[0] to in[i].
   int nBlocks = (n + N_THREADS - 1) / N_THREADS;
   float *ends;
   cudaMalloc(&ends, sizeof(float) * nBlocks);
   partialScan<<<nBlocks, N_THREADS>>>(in, out, ends, n);
   cudaDeviceSynchronize();
   // passes up to 257, not sure whats wrong with 4099
   finish<<<nBlocks, N_THREADS>>>(out, ends, n);
   cudaDeviceSynchronize();
   cudaFree(ends);
}
