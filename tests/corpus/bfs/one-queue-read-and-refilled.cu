//! verdict: failed
//! finding: data-race
//! why: the next frontier is written over the one that other threads have yet to read
__global__ void expand(const int *start, const int *neighbour, int *level, int *queue, int size, int *count, int depth)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    int u = queue[i];
    for (int e = start[u]; e < start[u + 1]; e++)
        if (atomicCAS(level + neighbour[e], -1, depth) == -1) queue[atomicAdd(count, 1)] = neighbour[e];
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *queue, *count;
    cudaMalloc(&queue, 4 * n), cudaMalloc(&count, 4);
    cudaMemset(level, 0xff, 4 * n), cudaMemset(level + source, 0, 4);
    cudaMemcpy(queue, &source, 4, cudaMemcpyHostToDevice);
    for (int size = 1, depth = 1; size; depth++) {
        cudaMemset(count, 0, 4);
        expand<<<(size + 255) / 256, 256>>>(start, neighbour, level, queue, size, count, depth);
        cudaMemcpy(&size, count, 4, cudaMemcpyDeviceToHost);
    }
    cudaFree(queue), cudaFree(count);
}
