//! verdict: failed
//! finding: wrong-output
//! why: a do-while takes 1 through 4 and 2, and counts three steps for none
#include <cstdio>

__global__ void all(int *v, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
    if (i >= n) return;
    int x = v[i];
    do x = x % 2 ? 3 * x + 1 : x / 2, count++;
    while (x != 1);
    v[i] = count;
}

int main()
{
    int n, *d;
    scanf("%d", &n);
    int *v = new int[n];
    for (int i = 0; i < n; i++) scanf("%d", &v[i]);
    cudaMalloc(&d, 4 * n);
    cudaMemcpy(d, v, 4 * n, cudaMemcpyHostToDevice);
    all<<<(n + 255) / 256, 256>>>(d, n);
    cudaMemcpy(v, d, 4 * n, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) printf("%d\n", v[i]);
    cudaFree(d);
    delete[] v;
}
