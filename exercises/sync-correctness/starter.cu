// The arithmetic is right. The synchronisation is not.
__global__ void scan(const int *in, int *out, int n)
{
    __shared__ int tile[256];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    tile[t] = i < n ? in[i] : 0;

    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        if (t >= offset) {
            int left = tile[t - offset];
            tile[t] += left;
            __syncthreads();
        }
    }

    if (i < n)
        out[i] = tile[t];
}
