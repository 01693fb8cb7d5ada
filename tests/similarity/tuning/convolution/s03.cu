#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float mask[25];

__global__ void blur(const float *img, float *res, int w, int h){
  int p = threadIdx.x + blockIdx.x*blockDim.x;
  if(p < w*h){
    int py = p / w;
    int px = p % w;
    float t = 0;
    for(int k = 0; k < 25; k++){
      int yy = py + k/5 - 2;
      int xx = px + k%5 - 2;
      if(yy < 0 || xx < 0) continue;
      if(yy >= h || xx >= w) continue;
      t += img[yy*w + xx] * mask[k];
    }
    res[p] = t;
  }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
  cudaMemcpyToSymbol(mask, filter, 100); // 25 floats
  int total = width*height;
  blur<<<total/256 + 1, 256>>>(image, out, width, height);
  cudaDeviceSynchronize();
}
