#include "scale.h"

__global__ void multiply(int *numbers, int by, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    numbers[i] *= by;
}

void scale(std::vector<int> &numbers, int by)
{
    int n = numbers.size(), *on_device;
    cudaMalloc(&on_device, n * sizeof(int));
    cudaMemcpy(on_device, numbers.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    multiply<<<(n + 255) / 256, 256>>>(on_device, by, n);
    cudaMemcpy(numbers.data(), on_device, n * sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(on_device);
}
