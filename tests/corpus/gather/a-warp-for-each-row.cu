//! verdict: passed
//! score: 100
//! why: one lane reads the index and broadcasts it; the loop's bound is the same in the whole warp
__global__ void gather(const float* table, const int* index, float* out, int n, int width) {
  int lane = threadIdx.x & 31;
  int warps = gridDim.x * blockDim.x >> 5;
  for (int row = (blockIdx.x * blockDim.x + threadIdx.x) >> 5; row < n; row += warps) {
    int from = 0;
    if (lane == 0) from = __ldg(index + row);
    from = __shfl_sync(~0u, from, 0);
    for (int c = lane; c < width; c += 32) out[row * width + c] = __ldg(table + from * width + c);
  }
}
