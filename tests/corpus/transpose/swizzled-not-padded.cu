//! verdict: passed
//! score: 100
//! why: column c of row r is kept at c ^ r, so rows and columns both cross all the banks
__global__ void transpose(const float *in, float *out, int width, int height)
{
    __shared__ float s[32 * 32];
    const int bx = blockIdx.x << 5, by = blockIdx.y << 5, lane = threadIdx.x;
#pragma unroll
    for (int j = 0; j < 4; j++) {
        const int r = threadIdx.y + 8 * j;
        if (by + r < height && bx + lane < width) s[r * 32 + (lane ^ r)] = in[(by + r) * width + bx + lane];
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < 4; j++) {
        const int c = threadIdx.y + 8 * j;
        if (bx + c < width && by + lane < height) out[(bx + c) * height + by + lane] = s[lane * 32 + (c ^ lane)];
    }
}
