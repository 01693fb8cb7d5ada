//! verdict: passed
//! why: each block size has its own CUB load and store, guarded by the valid count, with barriers between uses of the storage
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>

template <int THREADS>
__device__ void addTile(const float *a, const float *b, float *c, int n) {
  using Load = cub::BlockLoad<float, THREADS, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<float, THREADS, 3, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } temp;
  int base = blockIdx.x * THREADS * 3;
  if (base >= n) return;
  int valid = min(THREADS * 3, n - base);
  float x[3], y[3];
  Load(temp.load).Load(a + base, x, valid, 0.0f);
  __syncthreads();
  Load(temp.load).Load(b + base, y, valid, 0.0f);
  __syncthreads(); //! spare: each thread next writes only the slots that it has just read
  for (int k = 0; k < 3; k++) x[k] += y[k];
  Store(temp.store).Store(c + base, x, valid);
}
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
  switch (blockDim.x) {
    case 128: addTile<128>(a, b, c, n); break;
    case 256: addTile<256>(a, b, c, n); break;
    case 1024: addTile<1024>(a, b, c, n); break;
    default: {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) c[i] = a[i] + b[i];
    }
  }
}
