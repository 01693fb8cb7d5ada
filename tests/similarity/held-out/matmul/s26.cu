#include <stdio.h>
#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    // For each step along k: load the two tiles, then add up their products.
    int numPhases = k/16;
    if(k%16 != 0){
        numPhases = numPhases+1;
    }
    float total = 0;
    for(int phase=0; phase<numPhases; phase++){
        // zero first then overwrite if its inside
        tile_a[threadIdx.y][threadIdx.x] = 0;
        tile_b[threadIdx.y][threadIdx.x] = 0;
        if(row<m){
            if(phase*16+threadIdx.x<k){
                int ia = row*k + phase*16+threadIdx.x;
                tile_a[threadIdx.y][threadIdx.x] = a[ia];
            }
        }
        if(column<n){
            if(phase*16+threadIdx.y<k){
                int ib = (phase*16+threadIdx.y)*n + column;
                tile_b[threadIdx.y][threadIdx.x] = b[ib];
            }
        }
        __syncthreads();
        for(int j=0; j<16; j++){
            total = total + tile_a[threadIdx.y][j]*tile_b[j][threadIdx.x];
        }
        //if(row==0 && column==0) printf("step %d: %f\n", phase, total);
        __syncthreads();
    }
    if(row<m){
        if(column<n){
            c[row*n+column] = total;
        }
    }
}
