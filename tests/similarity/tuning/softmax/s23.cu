#define BLOCK 256

// "Online" softmax: carry (max, sum) together and rescale the sum whenever the
// max grows. One reduction instead of two, and one pass less over the row.

__device__ inline float2 merge(float2 p, float2 q)
{
    float hi = fmaxf(p.x, q.x);
    return make_float2(hi, p.y * __expf(p.x - hi) + q.y * __expf(q.x - hi));
}

__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float2 state[BLOCK];
    in  += blockIdx.x * width;
    out += blockIdx.x * width;
    const int t = threadIdx.x;

    // not -inf, because -inf - -inf is NaN
    float2 acc = {-1.0e9f, 0.0f};
    for (int k = t; k < width; k += BLOCK)
        acc = merge(acc, make_float2(in[k], 1.0f));
    state[t] = acc;
    __syncthreads();

    for (int live = BLOCK; live > 1; live /= 2) {
        if (2 * t < live)
            state[t] = merge(state[t], state[t + live / 2]);
        __syncthreads();
    }

    acc = state[0];
    for (int k = t; k < width; k += BLOCK)
        out[k] = __fdividef(__expf(in[k] - acc.x), acc.y);
}
