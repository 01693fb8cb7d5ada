//! verdict: failed
//! finding: time-limit
//! why: thread 0 starts at index 0, whose lowest set bit is 0, so its loop never advances
__global__ void scan(const int *in, int *out, int n) {
  __shared__ int tree[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tree[t] = 0;
  __syncthreads();
  int x = i < n ? in[i] : 0;
  for (int k = t; k < 256; k += k & -k) atomicAdd(tree + k, x); //! here
  __syncthreads(); //! here
  int sum = tree[0];
  for (int k = t; k > 0; k &= k - 1) sum += tree[k];
  if (i < n) out[i] = sum;
}
