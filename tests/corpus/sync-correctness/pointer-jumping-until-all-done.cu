//! verdict: passed
//! why: the loop ends on a block-wide vote, so all threads pass the same barriers, and the vote orders each lap's writes
struct Link {
    short previous;
    short sum;
};

__global__ void scan(const int *in, int *out, int n) {
    __shared__ Link links[256];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    links[t].previous = i < n ? t - 1 : -1;
    if (i < n) {
        links[t].sum = in[i];
    }
    while (!__syncthreads_and(links[t].previous < 0)) {
        bool jumping = links[t].previous >= 0;
        Link ahead;
        if (jumping) {
            ahead = links[links[t].previous];
        }
        __syncthreads();
        if (jumping) {
            links[t].sum += ahead.sum;
            links[t].previous = ahead.previous;
        }
    }
    if (i < n) {
        out[i] = links[t].sum;
    }
}
