//! verdict: failed
//! finding: data-race
//! why: thread 0 clears the count while other warps may have begun to add to it
#include <utility>

__global__ void expand(const int *start, const int *neighbour, int *level, const int *now, int size, int *next, int *count, int depth)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) *count = 0;
    if (i < size)
        for (int e = start[now[i]]; e < start[now[i] + 1]; e++)
            if (atomicCAS(level + neighbour[e], -1, depth) == -1) next[atomicAdd(count, 1)] = neighbour[e];
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *now, *next, *count;
    cudaMalloc(&now, 4 * n), cudaMalloc(&next, 4 * n), cudaMalloc(&count, 4);
    cudaMemset(count, 0, 4);
    cudaMemset(level, 0xff, 4 * n), cudaMemset(level + source, 0, 4);
    cudaMemcpy(now, &source, 4, cudaMemcpyHostToDevice);
    for (int size = 1, depth = 1; size; depth++, std::swap(now, next)) {
        expand<<<(size + 63) / 64, 64>>>(start, neighbour, level, now, size, next, count, depth);
        cudaMemcpy(&size, count, 4, cudaMemcpyDeviceToHost);
    }
    cudaFree(now), cudaFree(next), cudaFree(count);
}
