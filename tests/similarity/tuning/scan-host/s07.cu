#include "solve.h"
#include <stdio.h>
#include <stdlib.h>

// per block scan
__global__ void scanPart(const float *in, float *out, float *bsum, int n){
    __shared__ float oldv[1024];
    __shared__ float newv[1024];
    int pos = blockIdx.x*1024 + threadIdx.x;
    oldv[threadIdx.x] = (pos < n) ? in[pos] : 0;
    __syncthreads();
    int jump = 1;
    while(jump < 1024){
        if(threadIdx.x < jump){
            newv[threadIdx.x] = oldv[threadIdx.x];
        }else{
            newv[threadIdx.x] = oldv[threadIdx.x] + oldv[threadIdx.x-jump];
        }
        __syncthreads();
        oldv[threadIdx.x] = newv[threadIdx.x];
        __syncthreads();
        jump *= 2;
    }
    if(n > pos){
        out[pos] = oldv[threadIdx.x];
    }
    if(!threadIdx.x){
        bsum[blockIdx.x] = oldv[1023];
    }
}

// adds what came earlier
__global__ void addPart(float *out, float *bsum, int n){
    int pos = blockIdx.x*1024 + threadIdx.x;
    if(pos < n && blockIdx.x > 0){
        out[pos] += bsum[blockIdx.x-1];
    }
}

void solve(const float *in, float *out, int n)
{
    int nb = n/1024;
    if(n % 1024 > 0) nb += 1;
    float *gpuSums;
    float *cpuSums = (float*)malloc(nb*sizeof(float));
    cudaMalloc((void**)&gpuSums, nb*sizeof(float));

    scanPart<<<nb,1024>>>(in, out, gpuSums, n);
    cudaDeviceSynchronize();

    // host scans the sums
    cudaMemcpy(cpuSums, gpuSums, nb*sizeof(float), cudaMemcpyDeviceToHost);
    int q = 1;
    while(q < nb){
        cpuSums[q] += cpuSums[q-1];
        ++q;
    }
    cudaMemcpy(gpuSums, cpuSums, nb*sizeof(float), cudaMemcpyHostToDevice);

    addPart<<<nb,1024>>>(out, gpuSums, n);
    cudaDeviceSynchronize();
    free(cpuSums);
    cudaFree(gpuSums);
}
