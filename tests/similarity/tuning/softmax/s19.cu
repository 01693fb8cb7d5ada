#include <cstdio>
#include <vector>

#define BLOCK 256
#define MAX_WIDTH 4099

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    __shared__ float cached[MAX_WIDTH];   // 16 KB, fits
    const float *row = in + blockIdx.x * width;
    const int tx = threadIdx.x;

    float peak = -3.0e38f;
    for (int c = tx; c < width; c += BLOCK) {
        cached[c] = row[c];
        peak = fmaxf(cached[c], peak);
    }

    // butterfly, so every thread ends up with the answer
    for (int bit = 1; bit < BLOCK; bit <<= 1) {
        partial[tx] = peak;
        __syncthreads();
        peak = fmaxf(peak, partial[tx ^ bit]);
        __syncthreads();
    }

    float denom = 0.0f;
    for (int c = tx; c < width; c += BLOCK) {
        cached[c] = expf(cached[c] - peak);
        denom += cached[c];
    }

    for (int bit = 1; bit < BLOCK; bit <<= 1) {
        partial[tx] = denom;
        __syncthreads();
        denom += partial[tx ^ bit];
        __syncthreads();
    }

    for (int c = tx; c < width; c += BLOCK)
        out[blockIdx.x * width + c] = cached[c] / denom;
}

int main()
{
    const int w = 300;
    std::vector<float> h(w);
    for (int i = 0; i < w; ++i) h[i] = 1000.0f + i % 7;
    float *d_in, *d_out;
    cudaMalloc(&d_in, w * sizeof(float));
    cudaMalloc(&d_out, w * sizeof(float));
    cudaMemcpy(d_in, h.data(), w * sizeof(float), cudaMemcpyHostToDevice);
    softmax<<<1, BLOCK>>>(d_in, d_out, w);
    cudaMemcpy(h.data(), d_out, w * sizeof(float), cudaMemcpyDeviceToHost);
    double check = 0;
    for (float p : h) check += p;
    printf("should be 1: %f\n", check);
    cudaFree(d_in);
    cudaFree(d_out);
    return 0;
}
