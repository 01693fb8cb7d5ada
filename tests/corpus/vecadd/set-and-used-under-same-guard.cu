//! verdict: passed
//! why: x and y stay unset in surplus threads, which never use them
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x;
    float y;
    float *target;
    if (i < n) {
        x = a[i];
        target = c + i;
    }
    __syncthreads(); //! spare: nothing is shared
    if (n - i > 0) {
        y = b[i];
    }
    int busy = __syncthreads_or(i < n);
    if (busy && i <= n - 1) {
        *target = x + y;
    }
}
