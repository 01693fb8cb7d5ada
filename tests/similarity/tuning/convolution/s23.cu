#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float w[SIDE*SIDE];

// dot product of one filter row with one image row
__device__ float rowDot(const float* line, int x, int width, int k) {
    float d = w[k+2] * line[x];
    if (x >= 2)        d += w[k]   * line[x-2];
    if (x >= 1)        d += w[k+1] * line[x-1];
    if (x + 1 < width) d += w[k+3] * line[x+1];
    if (x + 2 < width) d += w[k+4] * line[x+2];
    return d;
}

// block = image row
__global__ void convRow(const float* image, float* out, int width) {
    int y = blockIdx.x, height = gridDim.x;
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
        float total = 0;
        for (int i = 0; i < SIDE; i++) {
            int src = y - RADIUS + i;
            if (0 <= src && src < height) total += rowDot(&image[src*width], x, width, i*SIDE);
        }
        out[y*width + x] = total;
    }
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height) {
    cudaMemcpyToSymbol(w, filter, sizeof(w));
    int threads = width < 256 ? width : 256;
    convRow<<<height, threads>>>(image, out, width);
}
