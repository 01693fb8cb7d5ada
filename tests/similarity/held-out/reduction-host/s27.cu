#include "solve.h"
#include <stdio.h>

#define TPB 256

// Write the kernels that you need here.
__global__ void sumKernel(const float *a, float *b, int len)
{
   extern __shared__ float sh[];
   int tx = threadIdx.x;
   int gx = tx + blockDim.x*blockIdx.x;
   if (gx < len) sh[tx] = a[gx];
   else sh[tx] = 0;
   __syncthreads();
   for (int k = 1; k < blockDim.x; k *= 2) {
      int idx = 2*k*tx;
      if (idx < blockDim.x) sh[idx] += sh[idx+k];
      __syncthreads();
   }
   if (tx == 0) b[blockIdx.x] = sh[0];
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[0] ends up as the sum of in.
   int g = (n + TPB - 1)/TPB;
   float *tmp;
   cudaMalloc(&tmp, g*sizeof(float));
   printf("grid %d\n", g);

   sumKernel<<<g, TPB, TPB*sizeof(float)>>>(in, tmp, n);
   cudaDeviceSynchronize();
   // second pass adds up the blocks
   sumKernel<<<1, TPB, TPB*sizeof(float)>>>(tmp, out, g);
   cudaDeviceSynchronize();

   cudaFree(tmp);
}
