//! verdict: failed
//! finding: data-race
//! why: the second scan stores its warp totals while other warps may still be reading those of the first
#include <cub/block/block_scan.cuh>

__global__ void scan(const int *in, int *out, int n) {
    using Scan = cub::BlockScan<int, 256, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage temp;
    int i = blockIdx.x * 256 + threadIdx.x;
    int x = i < n ? in[i] : 0;
    int gains;
    int losses;
    Scan(temp).InclusiveSum(max(x, 0), gains); //! here
    Scan(temp).InclusiveSum(min(x, 0), losses); //! here
    if (i < n) {
        out[i] = gains + losses;
    }
}
