//! verdict: passed
//! why: one warp loads, scans and stores the whole tile with CUB's warp primitives, and the kernel has no block barrier
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>
__global__ void scan(const int *in, int *out, int n) {
  using Load = cub::WarpLoad<int, 8, cub::WARP_LOAD_TRANSPOSE, 32>;
  using Scan = cub::WarpScan<long long>;
  using Store = cub::WarpStore<int, 8, cub::WARP_STORE_TRANSPOSE, 32>;
  __shared__ Load::TempStorage loadTemp;
  __shared__ Scan::TempStorage scanTemp;
  __shared__ Store::TempStorage storeTemp;
  if (threadIdx.x / 32 != blockIdx.x % 8) return;
  int base = blockIdx.x * 256, valid = min(256, n - base);
  int items[8];
  Load(loadTemp).Load(in + base, items, valid, 0);
  for (int k = 1; k < 8; k++) items[k] += items[k - 1];
  long long before;
  Scan(scanTemp).ExclusiveSum((long long)items[7], before);
  for (int &item : items) item += (int)before;
  Store(storeTemp).Store(out + base, items, valid);
}
