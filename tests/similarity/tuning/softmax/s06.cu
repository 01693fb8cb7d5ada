#define BLOCK 256
#define TID threadIdx.x
#define BARRIER() __syncthreads()
#define LOWEST -10001.0f
#define REPEAT(v, n) for (int v = 0; v < n; v++)
#define BIGGER(a, b) ((a > b) ? a : b)

// mode true: max, mode false: add
__device__ void fold(float *s, bool mode) {
  int n = BLOCK;
  while (n > 1) {
    n = n / 2;
    if (TID < n) {
      float u = s[TID];
      float v = s[TID + n];
      if (mode) s[TID] = BIGGER(u, v);
      else s[TID] = u + v;
    }
    BARRIER();
  }
}

__global__ void softmax(const float *in, float *out, int width) {
  __shared__ float partial[BLOCK];
  const float *row = in + blockIdx.x * width;
  float *o = out + blockIdx.x * width;
  int iters = (width + BLOCK - 1) / BLOCK;

  float m = LOWEST;
  REPEAT(it, iters) {
    int j = it * BLOCK + TID;
    if (j < width && row[j] > m) m = row[j];
  }
  partial[TID] = m;
  BARRIER();
  fold(partial, true);
  float top = partial[0];
  BARRIER();

  float z = 0.0f;
  REPEAT(it, iters) {
    int j = it * BLOCK + TID;
    if (j < width) z += expf(row[j] - top);
  }
  partial[TID] = z;
  BARRIER();
  fold(partial, false);
  float total = partial[0];

  REPEAT(it, iters) {
    int j = it * BLOCK + TID;
    if (j < width) o[j] = expf(row[j] - top) / total;
  }
}
