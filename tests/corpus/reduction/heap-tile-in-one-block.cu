//! verdict: passed
//! why: block 0 does everything in a heap buffer, which is published before a barrier and freed after the last read
__global__ void reduce(const float *in, float *out, int n) {
    __shared__ double *buffer;
    if (blockIdx.x > 0) {
        return;
    }
    int t = threadIdx.x;
    if (t == 255) {
        buffer = new double[256];
    }
    __syncthreads();
    double &mine = buffer[t];
    mine = 0.0;
    for (int i = t; i < n; i += 256) {
        mine += in[i];
    }
    __syncthreads();
    if (t == 0) {
        for (int k = 1; k < 256; k++) {
            mine += buffer[k];
        }
        out[0] = (float)mine;
        delete[] buffer;
    }
}
