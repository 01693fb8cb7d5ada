const int BLOCK = 256;

// One block does everything. Thread t owns a run of consecutive keys, so going
// through the runs in order keeps the pass stable. No temporary memory needed.
__global__ void split(const unsigned *in, unsigned *out, int n, int bit) {
    __shared__ int zerosOf[BLOCK];
    int run = (n + BLOCK - 1) / BLOCK;
    int from = min(n, (int)threadIdx.x * run);
    int to = min(n, from + run);

    int z = 0;
    for (int k = from; k < to; k++) z += !((in[k] >> bit) & 1);
    zerosOf[threadIdx.x] = z;
    __syncthreads();

    int zerosLeft = 0, zerosAll = 0;
    for (int t = 0; t < BLOCK; t++) {
        if (t == threadIdx.x) zerosLeft = zerosAll;
        zerosAll += zerosOf[t];
    }

    unsigned *lo = out + zerosLeft;
    unsigned *hi = out + zerosAll + (from - zerosLeft);
    for (int k = from; k < to; k++) {
        unsigned v = in[k];
        if ((v >> bit) & 1) *hi++ = v;
        else *lo++ = v;
    }
}

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
    split<<<1, BLOCK>>>(in, out, n, bit);
}
