// Guards the addition, but not the read.
__global__ void scan(const int *in, int *out, int n)
{
    __shared__ int tile[256];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    tile[t] = i < n ? in[i] : 0;
    __syncthreads();

    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        int left = tile[t - offset];
        __syncthreads();
        if (t >= offset)
            tile[t] += left;
        __syncthreads();
    }

    if (i < n)
        out[i] = tile[t];
}
