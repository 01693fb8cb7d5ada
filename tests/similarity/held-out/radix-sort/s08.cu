#include <vector>

const int BLOCK = 256;

__device__ int lowerLanes(unsigned ballot, int l) {
  return __popc(ballot & ((1u << l) - 1));
}

__device__ int earlierWarps(const int* sums, int upTo) {
  int s = 0;
  int k = 0;
  while (k < upTo) s += sums[k++];
  return s;
}

// Final position = ones in earlier blocks + earlier warps + earlier lanes.
__global__ void writeOut(const unsigned* src, unsigned* dst, const int* base,
                         int zeroCount, int len, unsigned sel) {
  const int w = threadIdx.x >> 5;
  const int l = threadIdx.x & 31;
  const int g = threadIdx.x + BLOCK * blockIdx.x;
  __shared__ int sums[BLOCK / 32];
  unsigned item = 0u;
  if (g < len) item = src[g];

  const unsigned ballot = __ballot_sync(0xffffffff, item & sel);
  const unsigned inverse = ~ballot;
  if (!l) sums[w] = __popc(ballot);
  __syncthreads();

  if (g < len) {
    int before = base[blockIdx.x] + lowerLanes(ballot, l) + earlierWarps(sums, w);
    dst[(item & sel) == 0 ? g - before : zeroCount + before] = item;
  }
}

__global__ void onesInBlock(const unsigned* src, int* result, int len, unsigned sel) {
  const int g = threadIdx.x + BLOCK * blockIdx.x;
  const int found = __syncthreads_count(len > g && (src[g] & sel) != 0);
  if (!threadIdx.x) result[blockIdx.x] = found;
}

// Exclusive scan on the CPU. Returns the sum.
static int scanOnHost(int* dev, int count) {
  int running = 0;
  std::vector<int> v(count);
  cudaMemcpy(v.data(), dev, count * sizeof(int), cudaMemcpyDeviceToHost);
  for (int k = 0; k < count; k++) {
    running = running + v[k];
    v[k] = running - v[k];
  }
  cudaMemcpy(dev, v.data(), count * sizeof(int), cudaMemcpyHostToDevice);
  return running;
}

void radix_pass(const unsigned* in, unsigned* out, int n, int bit) {
  if (n == 0) return;
  int* base = nullptr;
  const int count = (n + BLOCK - 1) / BLOCK;
  cudaMalloc(&base, count * sizeof(int));
  onesInBlock<<<count, BLOCK>>>(in, base, n, 1u << bit);
  int oneCount = scanOnHost(base, count);
  writeOut<<<count, BLOCK>>>(in, out, base, n - oneCount, n, 1u << bit);
  cudaFree(base);
}
