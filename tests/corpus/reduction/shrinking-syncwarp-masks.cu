//! verdict: passed
//! why: at each step the mask names exactly the lanes still in the loop, which include every writer and its next reader
__global__ void reduce(const float *in, float *out, int n) {
    extern __shared__ float s[];
    int t = threadIdx.x;
    int lane = t % 32;
    int i = blockIdx.x * 256 + t;
    s[t] = i < n ? in[i] : 0.0f;
    for (int width = 32; width > 1 && lane < width; width /= 2) {
        __syncwarp(0xffffffffu >> (32 - width));
        if (lane < width / 2) {
            s[t] += s[t + width / 2];
        }
    }
    if (lane == 0) {
        atomicAdd(out + blockIdx.x, s[t]);
    }
}
