#include <cstdio>
#include <vector>

#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float kern[SIDE][SIDE];

__global__ void conv2d(const float *in, float *out, int nx, int ny) {
  for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < ny; y += gridDim.y * blockDim.y)
    for (int x = blockIdx.x * blockDim.x + threadIdx.x; x < nx; x += gridDim.x * blockDim.x) {
      float v = 0;
      for (int ky = 0, sy = y - RADIUS; ky < SIDE; ky++, sy++)
        for (int kx = 0, sx = x - RADIUS; kx < SIDE; kx++, sx++) {
          bool outside = sx < 0 || sy < 0 || sx >= nx || sy >= ny;
          v += kern[ky][kx] * (outside ? 0.f : in[sy * nx + sx]);
        }
      out[y * nx + x] = v;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height) {
  cudaMemcpyToSymbol(kern, filter, sizeof(kern));
  // grid-stride, so a fixed grid does for any size
  conv2d<<<dim3(8, 8), dim3(32, 8)>>>(image, out, width, height);
}

int main() {
  // all ones: corners should be 9, the middle 25
  const int n = 6;
  std::vector<float> ones(n * n, 1.f), got(n * n);
  float *a, *b;
  cudaMalloc(&a, n * n * 4);
  cudaMalloc(&b, n * n * 4);
  cudaMemcpy(a, ones.data(), n * n * 4, cudaMemcpyHostToDevice);
  convolve(a, ones.data(), b, n, n);
  cudaMemcpy(got.data(), b, n * n * 4, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n * n; i++) printf("%3.0f%c", got[i], i % n == n - 1 ? '\n' : ' ');
}
