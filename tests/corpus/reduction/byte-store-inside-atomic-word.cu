//! verdict: failed
//! finding: data-race
//! why: a plain store to the top byte of a word is unordered with other warps' atomic additions to the whole word
union Tally {
  unsigned word;
  unsigned char byte[4];
};
__global__ void reduce(const float *in, float *out, int n) {
  __shared__ Tally tally;
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t == 0) tally.word = 0;
  __syncthreads();
  atomicAdd(&tally.word, (unsigned)(32 + (i < n ? (int)(in[i] * 8.0f) : 0))); //! here
  if (t == 255) tally.byte[3] = 1; //! here
  __syncthreads();
  if (t == 0 && tally.byte[3]) out[blockIdx.x] = ((int)(tally.word & 0xffffff) - 32 * 256) / 8.0f;
}
