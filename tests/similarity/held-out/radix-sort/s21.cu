const int BLOCK = 256;

/* Stable split by one bit. */
__global__ void split(const unsigned *in, unsigned *out, int n, int bit) {
    __shared__ int zerosOf[BLOCK];
    /* my range of the input */
    int run = (n + BLOCK - 1) / BLOCK;
    int from = min(n, (int)threadIdx.x * run);
    int to = min(n, from + run);

    /* step 1: count */
    int z = 0;
    for (int k = from; k < to; k++) z += !((in[k] >> bit) & 1);
    zerosOf[threadIdx.x] = z;
    __syncthreads();

    /* step 2: prefix and total */
    int zerosLeft = 0, zerosAll = 0;
    for (int t = 0; t < BLOCK; t++) {
        if (t == threadIdx.x) zerosLeft = zerosAll;
        zerosAll += zerosOf[t];
    }

    /* step 3: write out */
    unsigned *lo = out + zerosLeft; /* zeros go here */
    unsigned *hi = out + zerosAll + (from - zerosLeft); /* ones go here */
    for (int k = from; k < to; k++) {
        unsigned v = in[k];
        if ((v >> bit) & 1) *hi++ = v;
        else *lo++ = v;
    }
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) {
    /* a single block is enough */
    split<<<1, BLOCK>>>(in, out, n, bit);
}
