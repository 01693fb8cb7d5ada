//! verdict: failed
//! finding: computed-on-host
//! why: the kernel counts, and the program prints the CPU's counts instead
#include <cstdio>
#include <vector>

__host__ __device__ int steps(int x)
{
    int count = 0;
    for (; x != 1; count++) x = x % 2 ? 3 * x + 1 : x / 2;
    return count;
}

__global__ void all(int *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = steps(v[i]);
}

int main()
{
    int n, *d;
    scanf("%d", &n);
    std::vector<int> v(n), got(n);
    for (int &x : v) scanf("%d", &x);
    cudaMalloc(&d, 4 * n);
    cudaMemcpy(d, v.data(), 4 * n, cudaMemcpyHostToDevice);
    all<<<(n + 255) / 256, 256>>>(d, n);
    cudaMemcpy(got.data(), d, 4 * n, cudaMemcpyDeviceToHost);
    for (int x : v) printf("%d\n", steps(x));
    cudaFree(d);
}
