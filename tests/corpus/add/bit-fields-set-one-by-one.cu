//! verdict: passed
//! why: setting a bit-field of a fresh struct reads none of the others; the spare bits are never set and never used
struct Halves {
    unsigned low : 16;
    unsigned spare : 7;
    unsigned carry : 1;
    unsigned high : 16;
};

__device__ __noinline__ void addLow(Halves *h, unsigned x, unsigned y) {
    unsigned sum = (x & 0xffff) + (y & 0xffff);
    h->low = sum & 0xffff;
    h->carry = sum >> 16;
}

__device__ __noinline__ void addHigh(Halves *h, unsigned x, unsigned y) {
    h->high = ((x >> 16) + (y >> 16) + h->carry) & 0xffff;
}

__global__ void add(int *a, int *b, int *c) {
    Halves h;
    addLow(&h, *a, *b);
    addHigh(&h, *a, *b);
    *c = (int)((unsigned)h.high << 16 | h.low);
}
