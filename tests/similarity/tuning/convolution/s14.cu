#define RADIUS 2
#define SIDE (2 * RADIUS + 1)
#define PER 4
#define THREADS 64
#define OK(v, limit) ((v) >= 0 && (v) < (limit))
#define UNROLL _Pragma("unroll")

__constant__ float weights[SIDE][SIDE];

__global__ void coarsened(const float *__restrict__ in, float *__restrict__ res, int cols, int rows);

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    dim3 grid((width + THREADS - 1) / THREADS, (height + PER - 1) / PER);
    cudaMemcpyToSymbol(weights, filter, sizeof weights);
    coarsened<<<grid, THREADS>>>(image, out, width, height);
}

// thread coarsening in the y direction
__global__ void coarsened(const float *__restrict__ in, float *__restrict__ res, int cols, int rows)
{
    float sums[PER] = {};
    int r0 = PER * blockIdx.y;
    int c = threadIdx.x + blockDim.x * blockIdx.x;
    if (c < cols) {
        UNROLL
        for (int a = 0; a <= PER + SIDE - 2; ++a) {
            int r = r0 + a - RADIUS;
            if (OK(r, rows)) {
                UNROLL
                for (int b = 0; b < SIDE; ++b) {
                    int cc = c + b - RADIUS;
                    float val = 0.f;
                    if (OK(cc, cols)) val = in[r * cols + cc];
                    UNROLL
                    for (int k = 0; k < PER; ++k)
                        if (OK(a - k, SIDE)) sums[k] = sums[k] + val * weights[a - k][b];
                }
            }
        }
        // write back
        for (int k = 0; k < PER; ++k) {
            if (r0 + k >= rows) break;
            res[(r0 + k) * cols + c] = sums[k];
        }
    }
}
