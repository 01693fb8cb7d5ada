#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define TILE 16

__constant__ float M[SIDE][SIDE];

/* Only the interior goes to shared memory. The halo is read from global memory,
   where it is probably in L2 already (strategy 3 in the lecture). */
__global__ void convolution_cached(const float *in, float *out, int width, int height)
{
  __shared__ float tile[TILE][TILE];

  int tx = threadIdx.x, ty = threadIdx.y;
  int gx = blockIdx.x * TILE + tx, gy = blockIdx.y * TILE + ty;
  int valid = gx < width && gy < height;

  tile[ty][tx] = valid ? in[gy * width + gx] : 0;
  __syncthreads();
  if (!valid) return;

  float output = 0;
  for (int m = -RADIUS; m < RADIUS + 1; m++) {
    for (int n = -RADIUS; n < RADIUS + 1; n++) {
      float pix = 0;
      if (ty + m >= 0 && ty + m < TILE && tx + n >= 0 && tx + n < TILE)
        pix = tile[ty + m][tx + n];
      else if (gy + m >= 0 && gy + m < height && gx + n >= 0 && gx + n < width)
        pix = in[(gy + m) * width + gx + n];
      output += pix * M[RADIUS + m][RADIUS + n];
    }
  }
  out[gy * width + gx] = output;
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
  cudaMemcpyToSymbol(M, filter, SIDE * SIDE * sizeof(*filter));

  dim3 DimGrid(ceil(width / (double)TILE), ceil(height / (double)TILE));
  dim3 DimBlock(TILE, TILE);
  convolution_cached<<<DimGrid, DimBlock>>>(image, out, width, height);
  cudaDeviceSynchronize();
}
