//! verdict: passed
//! why: the guarded load pads with zeros, the guarded store drops the padding, and barriers separate the users of the union
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

using Load = cub::BlockLoad<int, 256, 1, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Scan = cub::BlockScan<int, 256, cub::BLOCK_SCAN_RAKING_MEMOIZE>;
using Store = cub::BlockStore<int, 256, 1, cub::BLOCK_STORE_TRANSPOSE>;

__global__ void scan(const int *in, int *out, int n) {
    __shared__ union {
        Load::TempStorage load;
        Scan::TempStorage sum;
        Store::TempStorage store;
    } temp;
    int base = blockIdx.x * 256;
    int valid = min(256, n - base);
    int items[1];
    Load(temp.load).Load(in + base, items, valid, 0);
    __syncthreads();
    Scan(temp.sum).InclusiveSum(items, items);
    __syncthreads();
    Store(temp.store).Store(out + base, items, valid);
}
