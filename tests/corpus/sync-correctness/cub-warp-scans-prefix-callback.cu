//! verdict: passed
//! why: the tile is scanned in two passes of half the elements, with the carry kept in a callback object
#include <cub/block/block_scan.cuh>

struct Carry {
    int total;
    __device__ int operator()(int aggregate) {
        int before = total;
        total += aggregate;
        return before;
    }
};

__global__ void scan(const int *in, int *out, int n) {
    using Scan = cub::BlockScan<int, 256, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage temp;
    Carry carry{0};
    for (int half = 0; half < 2; half++) {
        int i = blockIdx.x * 256 + half * 128 + threadIdx.x;
        bool real = threadIdx.x < 128 && i < n;
        int x = real ? in[i] : 0;
        int before;
        Scan(temp).ExclusiveSum(x, before, carry);
        if (real) {
            out[i] = before + x;
        }
        __syncthreads(); //! spare: the scan's two barriers already separate each of its stores from the reads before
    }
}
