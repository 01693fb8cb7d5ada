//! verdict: passed
//! score: 100
//! why: mma.m16n8k8 has a documented layout, so each lane loads its own elements
#include <cuda_fp16.h>

__device__ unsigned pack(half low, half high) { return __half_as_ushort(low) | (unsigned)__half_as_ushort(high) << 16; }

__global__ void gemm(const __half* a, const __half* b, float* c, int m, int n, int k) {
  const int warp = threadIdx.x >> 5, group = threadIdx.x >> 2 & 7, pair = 2 * (threadIdx.x & 3);
  const int row = blockIdx.y * 32 + (warp >> 1) * 16, first = blockIdx.x * 32 + (warp & 1) * 16;
  if (row >= m || first >= n) return;
  for (int col = first; col < first + 16; col += 8) {
    float d[4] = {};
    for (int p = 0; p < k; p += 8) {
      const unsigned upper = *(const unsigned*)&a[(row + group) * k + p + pair];
      const unsigned lower = *(const unsigned*)&a[(row + group + 8) * k + p + pair];
      const unsigned right = pack(b[(p + pair) * n + col + group], b[(p + pair + 1) * n + col + group]);
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(upper), "r"(lower), "r"(right));
    }
    for (int e = 0; e < 4; ++e) c[(row + group + e / 2 * 8) * n + col + pair + e % 2] = d[e];
  }
}
