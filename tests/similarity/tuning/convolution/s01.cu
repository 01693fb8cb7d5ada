#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

__constant__ float filt[SIDE][SIDE];

/* computes one pixel of the result */
__global__ void convGPU(const float* src, float* dst, int w, int h) {
    int y = threadIdx.y + blockDim.y * blockIdx.y;
    int x = threadIdx.x + blockDim.x * blockIdx.x;
    float acc = 0;

    int v = -RADIUS;
    while (v <= RADIUS) {
        int u = -RADIUS;
        while (u <= RADIUS) {
            float px = 0; /* stays 0 off the edge */
            if (!(y + v < 0 || y + v > h - 1) && !(x + u < 0 || x + u > w - 1)) {
                px = src[x + u + (y + v) * w];
            }
            acc = acc + filt[v + RADIUS][u + RADIUS] * px;
            ++u;
        }
        ++v;
    }

    if (y >= h || x >= w) {
        return;
    }
    dst[x + y * w] = acc;
}

void convolve(const float* image, const float* filter, float* out, int width, int height) {
    dim3 bs(32, 8);
    dim3 gs(width / bs.x + (width % bs.x != 0),
            height / bs.y + (height % bs.y != 0));
    cudaMemcpyToSymbol(filt, filter, sizeof(filt), 0, cudaMemcpyHostToDevice);
    convGPU<<<gs, bs>>>(image, out, width, height);
}
