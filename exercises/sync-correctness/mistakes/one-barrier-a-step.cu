// A slot is overwritten while a neighbour may still have to read it.
__global__ void scan(const int *in, int *out, int n)
{
    __shared__ int tile[256];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;

    tile[t] = i < n ? in[i] : 0;
    __syncthreads();

    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        int left = t >= offset ? tile[t - offset] : 0;
        tile[t] += left;
        __syncthreads();
    }

    if (i < n)
        out[i] = tile[t];
}
