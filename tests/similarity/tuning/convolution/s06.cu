#include <iostream>
#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
const int BX = 16, BY = 16;

__constant__ float cf[SIDE*SIDE];

__global__ void conv(const float *in, float *o, int w, int h) {
  int x = blockIdx.x*BX + threadIdx.x;
  int y = blockIdx.y*BY + threadIdx.y;
  if (x >= 0 && x < w && y >= 0 && y < h) {
    int x0 = x - RADIUS, y0 = y - RADIUS;
    float s = 0.0f;
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++)
        if (x0+j >= 0 && x0+j < w && y0+i >= 0 && y0+i < h) { // in range
          float a = cf[i*SIDE + j];
          float b = in[(y0+i)*w + x0 + j];
          s = s + a*b;
        }
    o[y*w + x] = s;
  }
}

void convolve(const float *image, const float *filter, float *out, int width, int height) {
  size_t sz = SIDE*SIDE*sizeof(float);
  cudaError_t e = cudaMemcpyToSymbol(cf, filter, sz);
  if (e != cudaSuccess) { std::cerr << "Could not copy the filter" << std::endl; return; }
  int nx = (width + BX - 1)/BX, ny = (height + BY - 1)/BY;
  dim3 g(nx, ny), b(BX, BY);
  conv<<<g, b>>>(image, out, width, height);
  e = cudaDeviceSynchronize();
  if (e != cudaSuccess) std::cerr << "The kernel failed" << std::endl;
}
