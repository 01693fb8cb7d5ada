#include <stdio.h>
const int BLOCK = 256;

// Write the kernels that you need here.

__global__ void step1(const unsigned *in, int *pre, int *tot, int n, int bit)
{
   __shared__ int temp[BLOCK];
   int tx = threadIdx.x;
   int gx = tx + blockIdx.x*BLOCK;
   int myBit = 0;
   if (gx < n) myBit = (in[gx] >> bit) & 0x1;
   temp[tx] = myBit;
   __syncthreads();

   int s = 1;
   while (s < BLOCK) {
      if (tx >= s) temp[tx] = temp[tx] + temp[tx-s];
      __syncthreads();
      s = s*2;
   }

   if (gx < n) pre[gx] = temp[tx] - myBit;   // make it exclusive
   if (tx == 255) tot[blockIdx.x] = temp[255];
}

__global__ void step3(const unsigned *in, unsigned *out, int *pre, int *tot, int n, int bit, int numZero)
{
   int gx = threadIdx.x + blockIdx.x*BLOCK;
   if (gx < n) {
      int ob = pre[gx] + tot[blockIdx.x];
      if (((in[gx] >> bit) & 0x1) == 1) out[numZero + ob] = in[gx];
      if (((in[gx] >> bit) & 0x1) == 0) out[gx - ob] = in[gx];
   }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
   int nB = (n+255)/256;
   int *pre, *tot;
   cudaMalloc(&pre, n*sizeof(int));
   cudaMalloc(&tot, nB*sizeof(int));

    // 1. Count the ones in each block's keys.
   step1<<<nB, BLOCK>>>(in, pre, tot, n, bit);

    // 2. Scan those counts.
   int h[2048];
   cudaMemcpy(h, tot, nB*sizeof(int), cudaMemcpyDeviceToHost);
   int acc = 0;
   for (int k = 0; k < nB; k++) {
      int t = h[k];
      h[k] = acc;
      acc = acc + t;
   }
   cudaMemcpy(tot, h, nB*sizeof(int), cudaMemcpyHostToDevice);
   if (n < 40) printf("ones = %d\n", acc);

    // 3. Scan within each block, and move every key to its place.
   step3<<<nB, BLOCK>>>(in, out, pre, tot, n, bit, n - acc);
   cudaFree(pre);
   cudaFree(tot);
}
