#define BLOCK 256

// single pass version, x holds the maximum so far and y the sum so far
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float2 partial[BLOCK];
    in  += blockIdx.x * width;
    out += blockIdx.x * width;
    const int tid = threadIdx.x;

    float2 run = {-1.0e9f, 0.0f};
    for (int j = tid; j < width; j += BLOCK) {
        float m = fmaxf(run.x, in[j]);
        run = make_float2(m, run.y * __expf(run.x - m) + __expf(in[j] - m));
    }
    partial[tid] = run;
    __syncthreads();

    // combine the threads
    for (int n = BLOCK; n > 1; n /= 2) {
        if (2 * tid < n) {
            float2 a = partial[tid], b = partial[tid + n / 2];
            float m = fmaxf(a.x, b.x);
            partial[tid] = make_float2(m, a.y * __expf(a.x - m) + b.y * __expf(b.x - m));
        }
        __syncthreads();
    }

    // output
    run = partial[0];
    for (int j = tid; j < width; j += BLOCK)
        out[j] = __fdividef(__expf(in[j] - run.x), run.y);
}
