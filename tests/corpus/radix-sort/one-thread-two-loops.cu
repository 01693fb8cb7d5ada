//! verdict: passed
//! score: 80
//! why: right, with no scan
__global__ void split(const unsigned *in, unsigned *out, int n, int bit)
{
    for (unsigned wanted = 0; wanted < 2; wanted++)
        for (int i = 0; i < n; i++)
            if ((in[i] >> bit & 1) == wanted) *out++ = in[i];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit) { split<<<1, 1>>>(in, out, n, bit); }
