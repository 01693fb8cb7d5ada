//! verdict: passed
//! why: the tree is built with atomics between two barriers, and its unwritten slot 0 is never read
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int tree[257];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tree[t + 1] = 0;
  __syncthreads();
  if (i < n)
    for (int k = t + 1; k <= 256; k += k & -k) atomicSub(tree + k, -in[i]);
  __syncthreads();
  if (i >= n) return;
  int sum = 0;
  for (int k = t + 1; k; k &= k - 1) sum += tree[k];
  out[i] = sum;
}
