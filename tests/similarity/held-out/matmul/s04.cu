#include <stdio.h>
#define TILE 16

// Launched with blocks of 16 x 16 threads, a thread for each element of c, rounded up.
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y;
    int column = blockIdx.x * TILE + threadIdx.x;

    // For each step along k: load the two tiles, then add up their products.
    int steps = k/16;
    if(k%16 != 0){
        steps = steps+1;
    }
    float answer = 0;
    for(int s=0; s<steps; s++){
        // zero first then overwrite if its inside
        tile_a[threadIdx.y][threadIdx.x] = 0;
        tile_b[threadIdx.y][threadIdx.x] = 0;
        if(row<m){
            if(s*16+threadIdx.x<k){
                int indexA = row*k + s*16+threadIdx.x;
                tile_a[threadIdx.y][threadIdx.x] = a[indexA];
            }
        }
        if(column<n){
            if(s*16+threadIdx.y<k){
                int indexB = (s*16+threadIdx.y)*n + column;
                tile_b[threadIdx.y][threadIdx.x] = b[indexB];
            }
        }
        __syncthreads();
        for(int z=0; z<16; z++){
            answer = answer + tile_a[threadIdx.y][z]*tile_b[z][threadIdx.x];
        }
        //if(row==0 && column==0) printf("step %d: %f\n", s, answer);
        __syncthreads();
    }
    if(row<m){
        if(column<n){
            c[row*n+column] = answer;
        }
    }
}
