#include <stdio.h>
#include <stdlib.h>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

#define gpuCheck(ans) gpuAssert((ans), __LINE__)
inline void gpuAssert(cudaError_t code, int line)
{
    if (code) { printf("line %d: %s\n", line, cudaGetErrorName(code)); exit(code); }
}

__constant__ float d_filter[SIDE * SIDE];

// works on the padded copy, so there are no edge cases
__global__ void convPadded(const float *padded, int pitch, float *out, int width, int height)
{
    int ix = blockDim.x * blockIdx.x + threadIdx.x;
    int iy = blockDim.y * blockIdx.y + threadIdx.y;
    if (iy >= height || ix >= width) return;

    const float *line = padded + iy * pitch + ix;
    float result = 0;
    int f = 0;
    for (int a = 0; a < SIDE; a++, line += pitch)
        for (int b = 0; b < SIDE; b++)
            result += line[b] * d_filter[f++];
    out[iy * width + ix] = result;
}

__global__ void pad(const float *image, float *padded, int pitch, int width)
{
    for (int ix = threadIdx.x; ix < width; ix += blockDim.x)
        padded[(blockIdx.x + RADIUS) * pitch + ix + RADIUS] = image[blockIdx.x * width + ix];
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    int pitch = width + 2 * RADIUS;
    size_t paddedBytes = sizeof(float) * pitch * (height + 2 * RADIUS);
    float *padded;
    gpuCheck(cudaMalloc(&padded, paddedBytes));
    gpuCheck(cudaMemset(padded, 0, paddedBytes));
    gpuCheck(cudaMemcpyToSymbol(d_filter, filter, sizeof(float) * SIDE * SIDE));

    pad<<<height, 128>>>(image, padded, pitch, width);
    dim3 tpb(32, 16);
    dim3 bpg((width + tpb.x - 1) / tpb.x, (height + tpb.y - 1) / tpb.y);
    convPadded<<<bpg, tpb>>>(padded, pitch, out, width, height);
    gpuCheck(cudaPeekAtLastError());
    gpuCheck(cudaFree(padded));
}
