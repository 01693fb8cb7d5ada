#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

#define EDGE 16
#define FULL (EDGE + SIDE - 1)

__constant__ float kw[SIDE][SIDE];

__device__ float readOrZero(const float *p, int r, int c, int w, int h) {
  if (r < 0 || r >= h || c < 0 || c >= w)
    return 0.0f;
  return p[r * w + c];
}

__device__ float dot25(float s[FULL][FULL], int r, int c) {
  float d = 0.0f;
  for (int a = 0; a < SIDE; a++) {
    for (int b = 0; b < SIDE; b++) {
      d = d + kw[a][b] * s[r + a][c + b];
    }
  }
  return d;
}

__global__ void haloKernel(const float *src, float *dst, int w, int h) {
  int tr = threadIdx.y, tc = threadIdx.x;
  int r = EDGE * blockIdx.y + tr, c = EDGE * blockIdx.x + tc;
  __shared__ float s[FULL][FULL];

  // extra rows at the bottom, and the corner
  if (tr < RADIUS * 2) {
    s[EDGE + tr][tc] = readOrZero(src, r - RADIUS + EDGE, c - RADIUS, w, h);
    if (tc < RADIUS * 2)
      s[EDGE + tr][EDGE + tc] = readOrZero(src, r - RADIUS + EDGE, c - RADIUS + EDGE, w, h);
  }
  // extra columns on the right
  if (tc < RADIUS * 2)
    s[tr][EDGE + tc] = readOrZero(src, r - RADIUS, c - RADIUS + EDGE, w, h);
  // main part
  s[tr][tc] = readOrZero(src, r - RADIUS, c - RADIUS, w, h);
  __syncthreads();

  if (r >= h || c >= w)
    return;
  dst[r * w + c] = dot25(s, tr, tc);
}

void convolve(const float *image, const float *filter, float *out, int width,
              int height) {
  int down = (height + EDGE - 1) / EDGE;
  int across = (width + EDGE - 1) / EDGE;
  cudaMemcpyToSymbol(kw, filter, sizeof(float) * SIDE * SIDE);
  haloKernel<<<dim3(across, down), dim3(EDGE, EDGE)>>>(image, out, width, height);
}
