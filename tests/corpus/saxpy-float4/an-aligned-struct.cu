//! verdict: passed
//! score: 100
//! why: any type of 16 bytes that is aligned to 16 moves in one instruction
struct alignas(16) Quad { float at[4]; };

__global__ void saxpy(float a, const float* __restrict__ x, float* __restrict__ y, int n) {
  const int id = threadIdx.x + blockIdx.x * blockDim.x, quads = n >> 2;
  for (int q = id; q < quads; q += blockDim.x * gridDim.x) {
    const Quad from = reinterpret_cast<const Quad*>(x)[q];
    Quad to = reinterpret_cast<Quad*>(y)[q];
    for (int e = 0; e < 4; ++e) to.at[e] += a * from.at[e];
    reinterpret_cast<Quad*>(y)[q] = to;
  }
  if (id == 0)
    for (int e = quads << 2; e < n; ++e) y[e] += a * x[e];
}
