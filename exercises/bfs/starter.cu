// Write the kernels that you need here.

// start, neighbour and level point to the device's memory.
void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    // 1. Set every level to -1, and the source's to 0.
    // 2. Expand one level with each launch, until a launch finds no new vertex.
}
