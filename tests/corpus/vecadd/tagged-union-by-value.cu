//! verdict: passed
//! why: the structs are copied with padding and unset members, but only the member that the tag names is read
struct Operand {
    char tag;
    union {
        float single;
        double wide;
    };
    short unusedNote;
};

__device__ __noinline__ Operand wrap(float x, bool wide) {
    Operand o;
    if (wide) {
        o.tag = 'd';
        o.wide = x;
    } else {
        o.tag = 'f';
        o.single = x;
    }
    return o;
}

__device__ __noinline__ float unwrap(Operand o) {
    return o.tag == 'd' ? (float)o.wide : o.single;
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = unwrap(wrap(a[i], i % 2 == 0)) + unwrap(wrap(b[i], i % 3 == 0));
    }
}
