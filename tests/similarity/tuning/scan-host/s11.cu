#include "solve.h"
#include <stdio.h>
#include <stdlib.h>

// Write the kernels that you need here.
__global__ void kernel1(const float *in, float *out, float *totals, int n){
    __shared__ float A[1024];
    __shared__ float B[1024];
    int id = threadIdx.x + blockIdx.x*1024;
    if(id < n){
        A[threadIdx.x] = in[id];
    }else{
        A[threadIdx.x] = 0;
    }
    __syncthreads();
    for(int d = 1; d < 1024; d = d*2){
        if(threadIdx.x >= d){
            B[threadIdx.x] = A[threadIdx.x] + A[threadIdx.x-d];
        }else{
            B[threadIdx.x] = A[threadIdx.x];
        }
        __syncthreads();
        A[threadIdx.x] = B[threadIdx.x]; // copy back
        __syncthreads();
    }
    if(id < n){
        out[id] = A[threadIdx.x];
    }
    if(threadIdx.x == 0){
        totals[blockIdx.x] = A[1023];
    }
}

__global__ void kernel2(float *out, float *totals, int n){
    int id = threadIdx.x + blockIdx.x*1024;
    if(id < n){
        if(blockIdx.x != 0){
            out[id] = out[id] + totals[blockIdx.x-1];
        }
    }
}

// in and out point to the device's memory.
void solve(const float *in, float *out, int n)
{
    // Launch them, so that out[i] ends up as the sum of in[0] to in[i].
    int blocks = n/1024;
    if(n % 1024 != 0) blocks++;
    float *d_totals;
    float *h_totals = (float*)malloc(blocks*sizeof(float));
    cudaMalloc((void**)&d_totals, blocks*sizeof(float));

    kernel1<<<blocks,1024>>>(in, out, d_totals, n);
    cudaDeviceSynchronize();

    // only 4096 of these at most so do it on cpu
    cudaMemcpy(h_totals, d_totals, blocks*sizeof(float), cudaMemcpyDeviceToHost);
    for(int i = 1; i < blocks; i++){
        h_totals[i] = h_totals[i] + h_totals[i-1];
        //printf("%d %f\n", i, h_totals[i]);
    }
    cudaMemcpy(d_totals, h_totals, blocks*sizeof(float), cudaMemcpyHostToDevice);

    kernel2<<<blocks,1024>>>(out, d_totals, n);
    cudaDeviceSynchronize();
    free(h_totals);
    cudaFree(d_totals);
}
