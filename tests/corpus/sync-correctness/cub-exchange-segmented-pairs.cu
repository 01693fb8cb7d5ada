//! verdict: passed
//! why: a block scans four sections at once with a segmented operator on a padded pair, between two exchanges
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_scan.cuh>

struct Flagged {
    bool head;
    int sum;
};

struct Join {
    __device__ Flagged operator()(Flagged x, Flagged y) const {
        return Flagged{x.head || y.head, y.head ? y.sum : x.sum + y.sum};
    }
};

__global__ void scan(const int *in, int *out, int n) {
    using Exchange = cub::BlockExchange<Flagged, 256, 4>;
    using Scan = cub::BlockScan<Flagged, 256, cub::BLOCK_SCAN_RAKING>;
    __shared__ Exchange::TempStorage exchangeTemp;
    __shared__ Scan::TempStorage scanTemp;
    int base = blockIdx.x * 1024;
    if (base >= n) {
        return;
    }
    Flagged items[4];
    for (int k = 0; k < 4; k++) {
        int i = base + k * 256 + threadIdx.x;
        items[k].head = threadIdx.x == 0;
        items[k].sum = i < n ? in[i] : 0;
    }
    Exchange(exchangeTemp).StripedToBlocked(items, items);
    Scan(scanTemp).InclusiveScan(items, items, Join());
    __syncthreads(); //! spare: the scan has its own storage, and barriers of its own
    Exchange(exchangeTemp).BlockedToStriped(items, items);
    for (int k = 0; k < 4; k++) {
        int i = base + k * 256 + threadIdx.x;
        if (i < n) {
            out[i] = items[k].sum;
        }
    }
}
