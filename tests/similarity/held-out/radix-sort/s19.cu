const int BLOCK = 256;

// Write the kernels that you need here.

// counters[0] = number of zeros, [1] = zeros placed, [2] = ones placed
__global__ void count_zeros(const unsigned *in, int n, int bit, int *counters)
{
  int id = threadIdx.x + blockDim.x * blockIdx.x;
  if (id < n && (in[id] >> bit) % 2 == 0)
    atomicAdd(&counters[0], 1);
}

__global__ void put(const unsigned *in, unsigned *out, int n, int bit, int *counters)
{
  int id = threadIdx.x + blockDim.x * blockIdx.x;
  if (id >= n)
    return;

  int spot;
  if ((in[id] >> bit) % 2 == 0)
    spot = atomicAdd(&counters[1], 1);
  else
    spot = counters[0] + atomicAdd(&counters[2], 1);
  out[spot] = in[id];
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
  // atomics are simpler than a scan
  int *counters;
  cudaMalloc(&counters, 3 * sizeof(int));
  cudaMemset(counters, 0, 3 * sizeof(int));

  int num_blocks = (n + BLOCK - 1) / BLOCK;
  count_zeros<<<num_blocks, BLOCK>>>(in, n, bit, counters);
  cudaDeviceSynchronize();
  put<<<num_blocks, BLOCK>>>(in, out, n, bit, counters);
  cudaDeviceSynchronize();

  cudaFree(counters);
}
