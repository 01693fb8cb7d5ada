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

// Write the kernel here.

int main()
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;

    // Read the numbers, count their steps on the device, and print the counts.
    return 0;
}
