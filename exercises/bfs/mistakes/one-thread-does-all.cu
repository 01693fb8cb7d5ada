// Right, but it is the serial search, on the slowest processor in the machine.
__global__ void search(const int *start, const int *neighbour, int *level, int *queue, int source)
{
    level[source] = 0;
    queue[0] = source;
    for (int front = 0, back = 1; front < back; ++front) {
        int u = queue[front];
        for (int k = start[u]; k < start[u + 1]; ++k) {
            int v = neighbour[k];
            if (level[v] == -1) {
                level[v] = level[u] + 1;
                queue[back++] = v;
            }
        }
    }
}

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    int *queue;
    cudaMalloc(&queue, n * sizeof(int));
    cudaMemset(level, 0xff, n * sizeof(int));
    search<<<1, 1>>>(start, neighbour, level, queue, source);
    cudaFree(queue);
}
