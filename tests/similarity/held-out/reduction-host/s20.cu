#include "solve.h"
#include <stdio.h>
#include <stdlib.h>

// Write the kernels that you need here.
__global__ void partialSums(const float *in, float *partial, int n){
    __shared__ float cache[512];
    int index = threadIdx.x + blockIdx.x*512;
    if(index < n){
        cache[threadIdx.x] = in[index];
    }
    else{
        cache[threadIdx.x] = 0;
    }
    __syncthreads();
    int half = 256;
    while(half != 0){
        if(threadIdx.x < half){
            cache[threadIdx.x] = cache[threadIdx.x] + cache[threadIdx.x+half];
        }
        __syncthreads();
        half = half/2;
    }
    if(threadIdx.x == 0){
        partial[blockIdx.x] = cache[0];
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[0] ends up as the sum of in.
    int numBlocks = n/512 + 1;
    float *dev_partial;
    cudaMalloc((void**)&dev_partial, numBlocks*sizeof(float));
    partialSums<<<numBlocks,512>>>(in, dev_partial, n);

    float *host_partial = (float*)malloc(numBlocks*sizeof(float));
    cudaMemcpy(host_partial, dev_partial, numBlocks*sizeof(float), cudaMemcpyDeviceToHost);
    float total = 0;
    for(int i=0; i<numBlocks; i++){
        total += host_partial[i];
    }
    //printf("total = %f\n", total);
    //*out = total;  segfault
    cudaMemcpy(out, &total, sizeof(float), cudaMemcpyHostToDevice);

    free(host_partial);
    cudaFree(dev_partial);
}
