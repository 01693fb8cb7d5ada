//! verdict: passed
//! why: each node is fenced before the compare-and-swap that publishes it, and whoever pushes the eighth walks the list
struct Node {
  float value;
  int next, depth;
};

__device__ float warpSum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ Node nodes[8];
  __shared__ int head;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) head = -1;
  __syncthreads();
  float v = warpSum(i < n ? in[i] : 0.0f);
  if (t % 32 != 0) return;
  int me = t / 32, seen = -1, expected, depth;
  nodes[me].value = v;
  do {
    expected = seen;
    depth = expected < 0 ? 1 : nodes[expected].depth + 1;
    nodes[me].next = expected;
    nodes[me].depth = depth;
    __threadfence_block();
    seen = atomicCAS(&head, expected, me);
    __threadfence_block();
  } while (seen != expected);
  if (depth == 8) {
    float sum = 0.0f;
    for (int at = me; at >= 0; at = nodes[at].next) sum += nodes[at].value;
    out[blockIdx.x] = sum;
  }
}
