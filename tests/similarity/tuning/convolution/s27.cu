#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// Declare the constant memory, and write the kernel, here.
// __constant__ float weights[SIDE][SIDE];   <- gave invalid argument, ask in lab

__global__ void my_kernel(const float *image, float *filt, float *out, int width, int height)
{
   int i, j, x, y;
   float ans;

   x = threadIdx.x + (blockIdx.x * blockDim.x);
   y = blockIdx.y;
   ans = 0;

   if (x >= width) {
      return;
   }
   for (i = 0; i < 5; i++) {
      if ((y + i - 2) >= 0 && (y + i - 2) < height) {
         for (j = 0; j < 5; j++) {
            if ((x + j - 2) >= 0 && (x + j - 2) < width) {
               ans = ans + filt[i * 5 + j] * image[(y + i - 2) * width + (x + j - 2)];
            }
         }
      }
   }
   out[(y * width) + x] = ans;
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
   float *filter_gpu;
   cudaMalloc((void **)&filter_gpu, 25 * sizeof(float));
   cudaMemcpy(filter_gpu, filter, 25 * sizeof(float), cudaMemcpyHostToDevice);
   // cudaMemcpy(weights, filter, 25 * sizeof(float), cudaMemcpyHostToDevice);

    // 2. Launch a thread for each pixel.
   dim3 grid((width / 128) + 1, height);
   my_kernel<<<grid, 128>>>(image, filter_gpu, out, width, height);
   cudaDeviceSynchronize();
   cudaFree(filter_gpu);
}
