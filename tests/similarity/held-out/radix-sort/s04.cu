#include <algorithm>
#include <cstdio>
#include <vector>

const int BLOCK = 256;
const int KEYS_PER_THREAD = 64;

struct Cursor {
  int next[2];  // where the next 0-key / 1-key of this segment goes
};

__global__ void CountSegments(const unsigned *in, int n, int bit, Cursor *cursors) {
  int seg = blockIdx.x * BLOCK + threadIdx.x;
  int begin = seg * KEYS_PER_THREAD;
  if (begin >= n) return;
  Cursor c = {{0, 0}};
  for (int j = begin; j < n && j < begin + KEYS_PER_THREAD; ++j) c.next[(in[j] >> bit) & 1]++;
  cursors[seg] = c;
}

__global__ void EmitSegments(const unsigned *in, int n, int bit, const Cursor *cursors, unsigned *out) {
  int seg = blockIdx.x * BLOCK + threadIdx.x;
  int begin = seg * KEYS_PER_THREAD;
  if (begin >= n) return;
  Cursor c = cursors[seg];
  for (int j = begin; j < n && j < begin + KEYS_PER_THREAD; ++j) out[c.next[(in[j] >> bit) & 1]++] = in[j];
}

// Basically counting sort with two buckets.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
  int segments = (n + KEYS_PER_THREAD - 1) / KEYS_PER_THREAD;
  int blocks = (segments + BLOCK - 1) / BLOCK;
  std::vector<Cursor> host(segments);
  Cursor *device;
  cudaMalloc(&device, segments * sizeof(Cursor));

  CountSegments<<<blocks, BLOCK>>>(in, n, bit, device);
  cudaMemcpy(host.data(), device, segments * sizeof(Cursor), cudaMemcpyDeviceToHost);
  int position = 0;
  for (int digit : {0, 1})
    for (Cursor &c : host) {
      int size = c.next[digit];
      c.next[digit] = position;
      position += size;
    }
  cudaMemcpy(device, host.data(), segments * sizeof(Cursor), cudaMemcpyHostToDevice);
  EmitSegments<<<blocks, BLOCK>>>(in, n, bit, device, out);
  cudaFree(device);
}

#ifdef LOCAL_TEST
int main() {
  unsigned keys[] = {5, 2, 7, 4, 6, 1}, *a, *b;
  cudaMalloc(&a, sizeof keys);
  cudaMalloc(&b, sizeof keys);
  cudaMemcpy(a, keys, sizeof keys, cudaMemcpyHostToDevice);
  for (int bit = 0; bit < 3; ++bit) {
    radix_pass(a, b, 6, bit);
    std::swap(a, b);
  }
  cudaMemcpy(keys, a, sizeof keys, cudaMemcpyDeviceToHost);
  puts(std::is_sorted(keys, keys + 6) ? "ok" : "WRONG");
}
#endif
