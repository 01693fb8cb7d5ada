//! verdict: passed
//! why: the counts may share a line, and the time goes to standard error
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) do { if ((call) != cudaSuccess) { fprintf(stderr, "line %d\n", __LINE__); exit(EXIT_FAILURE); } } while (0)

__global__ void kernel(int *a, short *b)
{
    int x = a[blockIdx.x], count = 0;
    while (x != 1) {
        if (x % 2 == 0) x /= 2;
        else x = 3 * x + 1;
        count++;
    }
    b[blockIdx.x] = count;
}

int main(int argc, char **argv)
{
    int n, i, *a, *d_a;
    short *b, *d_b;
    float ms;
    cudaEvent_t t0, t1;
    scanf("%d", &n);
    a = (int *)malloc(n * sizeof(int));
    b = (short *)malloc(n * sizeof(short));
    for (i = 0; i < n; i++) scanf("%d", a + i);
    CHECK(cudaMalloc((void **)&d_a, n * sizeof(int)));
    CHECK(cudaMalloc((void **)&d_b, n * sizeof(short)));
    CHECK(cudaMemcpy(d_a, a, n * sizeof(int), cudaMemcpyHostToDevice));
    cudaEventCreate(&t0);
    cudaEventCreate(&t1);
    cudaEventRecord(t0);
    kernel<<<n, 1>>>(d_a, d_b);
    cudaEventRecord(t1);
    CHECK(cudaMemcpy(b, d_b, n * sizeof(short), cudaMemcpyDeviceToHost));
    cudaEventElapsedTime(&ms, t0, t1);
    fprintf(stderr, "%f ms\n", ms);
    for (i = 0; i < n; i++) printf("%d ", b[i]);
    free(a);
    free(b);
    cudaDeviceReset();
    return 0;
}
