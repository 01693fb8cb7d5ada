// Waits for the kernel, but leaves its results on the device.
#include <cstdio>
#include <cstdlib>
#include <vector>

void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void count_steps(int *numbers, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int steps = 0;
        for (int x = numbers[i]; x != 1; ++steps)
            x = x % 2 ? 3 * x + 1 : x / 2;
        numbers[i] = steps;
    }
}

int main()
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    std::vector<int> numbers(n);
    for (int &number : numbers)
        if (scanf("%d", &number) != 1)
            return 1;

    int *device;
    size_t bytes = n * sizeof(int);
    check(cudaMalloc(&device, bytes));
    check(cudaMemcpy(device, numbers.data(), bytes, cudaMemcpyHostToDevice));
    count_steps<<<(n + 255) / 256, 256>>>(device, n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());

    for (int i = 0; i < n; ++i)
        printf("%d\n", numbers[i]);
    check(cudaFree(device));
    return 0;
}
