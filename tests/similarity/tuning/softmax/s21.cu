#include <cfloat>

#define BLOCK 256

struct MaxOp {
  __device__ float operator()(float a, float b) const { return a > b ? a : b; }
};
struct SumOp {
  __device__ float operator()(float a, float b) const { return a + b; }
};

// Every thread gets the result, and scratch is free again on return.
template <class Op>
__device__ float allReduce(float value, float* scratch, Op op) {
  scratch[threadIdx.x] = value;
#pragma unroll
  for (unsigned half = BLOCK >> 1; half != 0; half >>= 1) {
    __syncthreads();
    if (threadIdx.x < half) {
      value = op(value, scratch[threadIdx.x + half]);
      scratch[threadIdx.x] = value;
    }
  }
  __syncthreads();
  value = scratch[0];
  __syncthreads();
  return value;
}

__global__ void softmax(const float* in, float* out, int width) {
  __shared__ float partial[BLOCK];
  const size_t offset = static_cast<size_t>(blockIdx.x) * width;
  const float* row = in + offset;
  float* result = out + offset;

  float top = -FLT_MAX;
  for (int j = threadIdx.x; j < width; j += BLOCK) top = MaxOp{}(top, row[j]);
  top = allReduce(top, partial, MaxOp{});

  float total = 0.f;
  for (int j = threadIdx.x; j < width; j += BLOCK) total += __expf(row[j] - top);
  const float scale = 1.f / allReduce(total, partial, SumOp{});

  for (int j = threadIdx.x; j < width; j += BLOCK) result[j] = scale * __expf(row[j] - top);
}
