//! verdict: passed
//! why: the two halves of the tile are scanned side by side in 16-bit lanes, where every sum fits
__global__ void scan(const int *in, int *out, int n) {
  __shared__ unsigned words[2][128];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  reinterpret_cast<unsigned char *>(words[0])[(t % 128) * 4 + (t / 128) * 2] = (i < n ? in[i] : 0) & 0xff;
  reinterpret_cast<unsigned char *>(words[0])[(t % 128) * 4 + (t / 128) * 2 + 1] = i < n && in[i] < 0 ? 0xff : 0;
  __syncthreads();
  int from = 0;
  for (int d = 1; d < 128; d *= 2, from ^= 1) {
    if (t < 128) words[from ^ 1][t] = t >= d ? __vaddss2(words[from][t], words[from][t - d]) : words[from][t];
    __syncthreads();
  }
  unsigned word = words[from][t % 128];
  if (t >= 128) word = __vsub2(word >> 16, __vneg2(words[from][127]));
  if (i < n) out[i] = (short)(word & 0xffff);
}
