#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// Declare the constant memory, and write the kernel, here.
// __constant__ float weights[SIDE][SIDE];   <- gave invalid argument, ask in lab

__global__ void convolution(const float *image, float *w, float *out, int width, int height)
{
   int a, b, col, row;
   float sum;

   col = threadIdx.x + (blockIdx.x * blockDim.x);
   row = blockIdx.y;
   sum = 0;

   if (col >= width) {
      return;
   }
   for (a = 0; a < 5; a++) {
      if ((row + a - 2) >= 0 && (row + a - 2) < height) {
         for (b = 0; b < 5; b++) {
            if ((col + b - 2) >= 0 && (col + b - 2) < width) {
               sum = sum + w[a * 5 + b] * image[(row + a - 2) * width + (col + b - 2)];
            }
         }
      }
   }
   out[(row * width) + col] = sum;
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    // 1. Copy the filter to constant memory.
   float *d_w;
   cudaMalloc((void **)&d_w, 25 * sizeof(float));
   cudaMemcpy(d_w, filter, 25 * sizeof(float), cudaMemcpyHostToDevice);
   // cudaMemcpy(weights, filter, 25 * sizeof(float), cudaMemcpyHostToDevice);

    // 2. Launch a thread for each pixel.
   dim3 blocks((width / 128) + 1, height);
   convolution<<<blocks, 128>>>(image, d_w, out, width, height);
   cudaDeviceSynchronize();
   cudaFree(d_w);
}
