#include <stdio.h>
#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// Declare the constant memory, and write the kernel, here.
__constant__ float weights[5][5];

__global__ void kernel(const float *image, float *out, int width, int height)
{
    int x = blockIdx.x*blockDim.x+threadIdx.x;
    int y = blockIdx.y*blockDim.y+threadIdx.y;
    int size = width*height;

    if (x<width) {
        if (y<height) {
            out[y*width+x] = 0;
            for (int i=0; i<=4; i++) {
                for (int j=0; j<=4; j++) {
                    int index = (y + i - 2) * width + (x + j - 2);
                    // outside counts as 0
                    if (index>=0 && index<size) {
                        out[y*width+x] += weights[i][j]*image[index];
                    }
                    // if (x==0 && y==0) printf("%d %d %d\n", i, j, index);
                }
            }
        }
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
    int bytes = 25*sizeof(float);
    cudaMemcpyToSymbol(weights, filter, bytes);

    // 2. Launch a thread for each pixel.
    dim3 b(8,8);
    dim3 g(width/8+1, height/8+1);
    kernel<<<g,b>>>(image, out, width, height);
    cudaDeviceSynchronize();
    printf("done %d x %d\n", width, height);
}
