#include <utility>

__global__ void expand(const int *start, const int *neighbour, int *level, const int *frontier, int size, int *next,
                       int *count, int depth)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size)
        return;
    int u = frontier[i];
    for (int k = start[u]; k < start[u + 1]; ++k) {
        int v = neighbour[k];
        if (atomicCAS(&level[v], -1, depth) == -1)
            next[atomicAdd(count, 1)] = v;
    }
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *frontier, *next, *count;
    cudaMalloc(&frontier, n * sizeof(int));
    cudaMalloc(&next, n * sizeof(int));
    cudaMalloc(&count, sizeof(int));
    cudaMemset(level, 0xff, n * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));
    cudaMemcpy(frontier, &source, sizeof(int), cudaMemcpyHostToDevice);

    for (int size = 1, depth = 1; size > 0; ++depth) {
        cudaMemset(count, 0, sizeof(int));
        expand<<<(size + 255) / 256, 256>>>(start, neighbour, level, frontier, size, next, count, depth);
        cudaMemcpy(&size, count, sizeof(int), cudaMemcpyDeviceToHost);
        std::swap(frontier, next);
    }

    cudaFree(frontier);
    cudaFree(next);
    cudaFree(count);
}
