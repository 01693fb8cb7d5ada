#include <stdio.h>
#include <stdlib.h>

const int BLOCK = 256;

// Write the kernels that you need here.
__global__ void flagKernel(const unsigned *in, int *flags, int n, int bit){
    int i = blockIdx.x*blockDim.x+threadIdx.x;
    if(i<n){
        if((in[i] & (1u<<bit)) != 0){
            flags[i] = 1;
        }
        else{
            flags[i] = 0;
        }
    }
}

__global__ void moveKernel(const unsigned *in, unsigned *out, int *place, int n){
    int i = blockIdx.x*blockDim.x+threadIdx.x;
    if(i<n){
        out[place[i]] = in[i];
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    // 1. Count the ones in each block's keys.
    int *dev;
    cudaMalloc((void**)&dev, n*sizeof(int));
    int *host = (int*)malloc(n*sizeof(int));
    flagKernel<<<n/BLOCK+1,BLOCK>>>(in,dev,n,bit);
    cudaMemcpy(host,dev,n*sizeof(int),cudaMemcpyDeviceToHost);

    // 2. Scan those counts.
    // ran out of time to do this on the gpu
    int zeros = 0;
    for(int i=0;i<n;i++){
        if(host[i]==0) zeros++;
    }
    //printf("bit %d zeros %d\n",bit,zeros);
    int nextZero = 0;
    int nextOne = zeros;
    for(int i=0;i<n;i++){
        if(host[i]==0){
            host[i] = nextZero;
            nextZero++;
        }
        else{
            host[i] = nextOne;
            nextOne++;
        }
    }

    // 3. Scan within each block, and move every key to its place.
    cudaMemcpy(dev,host,n*sizeof(int),cudaMemcpyHostToDevice);
    moveKernel<<<n/BLOCK+1,BLOCK>>>(in,out,dev,n);
    cudaDeviceSynchronize();
    free(host);
    cudaFree(dev);
}
