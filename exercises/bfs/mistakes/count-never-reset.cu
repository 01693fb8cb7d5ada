// The count of new vertices never goes back to 0, so the loop never ends.
__global__ void expand(const int *start, const int *neighbour, int *level, int n, int depth, int *count)
{
    int u = blockIdx.x * blockDim.x + threadIdx.x;
    if (u < n && atomicAdd(&level[u], 0) == depth)
        for (int k = start[u]; k < start[u + 1]; ++k)
            if (atomicCAS(&level[neighbour[k]], -1, depth + 1) == -1)
                atomicAdd(count, 1);
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *count;
    cudaMalloc(&count, sizeof(int));
    cudaMemset(count, 0, sizeof(int));
    cudaMemset(level, 0xff, n * sizeof(int));
    cudaMemset(level + source, 0, sizeof(int));

    for (int found = 1, depth = 0; found > 0; ++depth) {
        expand<<<(n + 255) / 256, 256>>>(start, neighbour, level, n, depth, count);
        cudaMemcpy(&found, count, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaFree(count);
}
