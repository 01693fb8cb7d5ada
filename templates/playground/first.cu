#include <cstdio>

__global__ void square(int *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] = i * i;
}

int main()
{
    int n = 10, *values;
    cudaMallocManaged(&values, n * sizeof(int));
    square<<<1, 32>>>(values, n);
    cudaDeviceSynchronize();  // Take this line out, and run it again.
    for (int i = 0; i < n; i++) printf("%d ", values[i]);
    printf("\n");
    cudaFree(values);
}
