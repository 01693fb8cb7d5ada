//! verdict: failed
//! finding: out-of-bounds
//! why: the last block has threads with no number
#include <cstdio>

__global__ void all(int *v)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
    for (int x = v[i]; x > 1; count++) x = x % 2 ? 3 * x + 1 : x / 2; //! here
    v[i] = count;
}

int main()
{
    static int v[20011];
    int n, *d;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%d", &v[i]);
    cudaMalloc(&d, 4 * n);
    cudaMemcpy(d, v, 4 * n, cudaMemcpyHostToDevice);
    all<<<(n + 255) / 256, 256>>>(d);
    cudaMemcpy(v, d, 4 * n, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) printf("%d\n", v[i]);
    cudaFree(d);
}
