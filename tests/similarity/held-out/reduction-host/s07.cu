#include "solve.h"
#include <stdio.h>
#include <stdlib.h>

// sums 512 values per block
__global__ void blockReduce(const float *in, float *results, int n){
    __shared__ float temp[512];
    int gid = threadIdx.x + blockIdx.x*512;
    // load, or 0 when out of range
    if(gid < n){
        temp[threadIdx.x] = in[gid];
    }
    else{
        temp[threadIdx.x] = 0;
    }
    __syncthreads();
    // tree
    int stride = 256;
    while(stride != 0){
        if(threadIdx.x < stride){
            temp[threadIdx.x] = temp[threadIdx.x] + temp[threadIdx.x+stride];
        }
        __syncthreads();
        stride = stride/2;
    }
    if(threadIdx.x == 0){
        results[blockIdx.x] = temp[0];
    }
}

void solve(const float *in, float *out, int n)
{
    int gridSize = n/512 + 1;
    float *resultsGPU;
    cudaMalloc((void**)&resultsGPU, gridSize*sizeof(float));
    blockReduce<<<gridSize,512>>>(in, resultsGPU, n);

    // option 3 from the statement: finish on the host
    float *resultsCPU = (float*)malloc(gridSize*sizeof(float));
    cudaMemcpy(resultsCPU, resultsGPU, gridSize*sizeof(float), cudaMemcpyDeviceToHost);
    float sum = 0;
    for(int b=0; b<gridSize; b++){
        sum += resultsCPU[b];
    }
    cudaMemcpy(out, &sum, sizeof(float), cudaMemcpyHostToDevice);

    free(resultsCPU);
    cudaFree(resultsGPU);
}
