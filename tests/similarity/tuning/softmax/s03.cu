#define BLOCK 256

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    unsigned int t = threadIdx.x;
    int start = blockIdx.x * width;

    // 1. Find the row's maximum.
    float mx = 0;
    int j = t;
    while (j < width) {
      mx = max(mx, row[j]);
      j += blockDim.x;
    }
    partial[t] = mx;

    for (unsigned int stride = 1; stride < blockDim.x; stride *= 2) {
      __syncthreads();
      if (t % (2*stride) == 0)
        partial[t] = max(partial[t], partial[t+stride]);
    }
    __syncthreads();
    mx = partial[0];
    __syncthreads();

    // 2. Add up the exponentials.
    partial[t] = 0;
    j = t;
    while (j < width) {
      out[start+j] = exp(row[j] - mx);
      partial[t] += out[start+j];
      j += blockDim.x;
    }

    for (unsigned int stride = 1; stride < blockDim.x; stride *= 2) {
      __syncthreads();
      if (t % (2*stride) == 0)
        partial[t] += partial[t+stride];
    }
    __syncthreads();

    // 3. Write this thread's results.
    j = t;
    while (j < width) {
      out[start+j] = out[start+j] / partial[0];
      j += blockDim.x;
    }
}
