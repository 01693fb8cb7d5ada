//! verdict: passed
//! score: 95
//! why: lane k finds the k-th set bit and shuffles from there; the kind comes from the ballot, not from votes
__global__ void compact(const int* in, int* out, int* count, int* kind, int n) {
  int i = blockIdx.x * 128 + threadIdx.x, lane = i % warpSize;
  if (i - lane >= n) return;
  int mine = i < n ? in[i] : -1;
  unsigned bits = __ballot_sync(-1, mine > 0), rest = bits;
  int kept = __popc(bits);
  for (int k = 0; k < lane; ++k) rest &= rest - 1;
  int value = __shfl_sync(-1, mine, rest ? __ffs(rest) - 1 : 0);
  if (lane < kept) out[i] = value;
  if (lane == 0) count[i / 32] = kept, kind[i / 32] = (kept > 0) + (kept == min(32, n - i));
}
