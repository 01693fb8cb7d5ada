#include <stdio.h>
#include <math.h>
#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    __shared__ float biggest;
    __shared__ float sum;

    // 1. Find the row's maximum.
    partial[threadIdx.x] = -99999;
    for(int i=threadIdx.x;i<width;i=i+256){
        if(row[i]>partial[threadIdx.x]){
            partial[threadIdx.x]=row[i];
        }
    }
    __syncthreads();
    if(threadIdx.x==0){
        float b=partial[0];
        for(int i=1;i<256;i++){
            if(partial[i]>b){
                b=partial[i];
            }
        }
        biggest=b;
        //printf("row %d max %f\n",blockIdx.x,b);
    }
    __syncthreads();

    // 2. Add up the exponentials.
    partial[threadIdx.x] = 0;
    for(int i=threadIdx.x;i<width;i=i+256){
        partial[threadIdx.x]=partial[threadIdx.x]+expf(row[i]-biggest);
    }
    __syncthreads();
    if(threadIdx.x==0){
        float s=0;
        for(int i=0;i<256;i++){
            s=s+partial[i];
        }
        sum=s;
        //printf("row %d sum %f\n",blockIdx.x,s);
    }
    __syncthreads();

    // 3. Write this thread's results.
    for(int i=threadIdx.x;i<width;i=i+256){
        float top=expf(row[i]-biggest);
        out[i+width*blockIdx.x]=top/sum;
    }
}
