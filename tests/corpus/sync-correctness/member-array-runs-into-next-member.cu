//! verdict: failed
//! finding: data-race or out-of-bounds
//! why: the last warp's total goes to totals[8], which is values[0], while the first warp may still be reading that
struct Tile {
    int totals[8];
    int values[256];
};

__global__ void scan(const int *in, int *out, int n) {
    __shared__ Tile tile;
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    tile.values[t] = i < n ? in[i] : 0;
    __syncthreads();
    int sum = 0;
    for (int k = t / 32 * 32; k <= t; k++) {
        sum += tile.values[k]; //! here
    }
    if (t % 32 == 31) {
        tile.totals[t / 32 + 1] = sum; //! here
    }
    __syncthreads();
    for (int w = 1; w <= t / 32; w++) {
        sum += tile.totals[w];
    }
    if (i < n) {
        out[i] = sum;
    }
}
