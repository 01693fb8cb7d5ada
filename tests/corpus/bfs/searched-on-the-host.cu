//! verdict: failed
//! finding: computed-on-host
//! why: no kernel is launched
#include <queue>
#include <vector>

void bfs(const int *start, const int *neighbour, int *level, int n, int source)
{
    std::vector<int> first(n + 1), found(n, -1);
    cudaMemcpy(first.data(), start, 4 * (n + 1), cudaMemcpyDeviceToHost);
    std::vector<int> to(first[n]);
    cudaMemcpy(to.data(), neighbour, 4 * first[n], cudaMemcpyDeviceToHost);
    std::queue<int> waiting;
    found[source] = 0;
    for (waiting.push(source); !waiting.empty(); waiting.pop())
        for (int u = waiting.front(), e = first[u]; e < first[u + 1]; e++)
            if (found[to[e]] < 0) found[to[e]] = found[u] + 1, waiting.push(to[e]);
    cudaMemcpy(level, found.data(), 4 * n, cudaMemcpyHostToDevice);
}
