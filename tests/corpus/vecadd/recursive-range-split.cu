//! verdict: passed
//! why: each thread halves its own range of 16 until one element is left; the ranges are disjoint
struct Range {
    int begin;
    int end;
};

__device__ void addRange(const float *a, const float *b, float *c, Range r) {
    if (r.end - r.begin == 1) {
        c[r.begin] = a[r.begin] + b[r.begin];
        return;
    }
    int middle = (r.begin + r.end) / 2;
    addRange(a, b, c, Range{middle, r.end});
    addRange(a, b, c, Range{r.begin, middle});
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int begin = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (begin < n) {
        addRange(a, b, c, Range{begin, min(begin + 16, n)});
    }
}
