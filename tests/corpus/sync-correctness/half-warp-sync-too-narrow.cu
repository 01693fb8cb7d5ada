//! verdict: failed
//! finding: warp-race
//! why: the tiles sync 16 lanes each, but the step of 16 reads a slot of the other half of the warp
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void scan(const int *in, int *out, int n) {
    extern __shared__ int s[];
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0; //! here
    for (int d = 1; d < 32; d *= 2) {
        tile.sync();
        if (t & d) {
            s[t] += s[t / d * d - 1]; //! here
        }
    }
    __syncthreads();
    int sum = s[t];
    for (int k = 31; k < t / 32 * 32; k += 32) {
        sum += s[k];
    }
    if (i < n) {
        out[i] = sum;
    }
}
