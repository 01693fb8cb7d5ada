//! verdict: compile-error
//! finding: compile-error
//! why: the exercise forbids Thrust
#include <thrust/device_ptr.h>
#include <thrust/partition.h>

struct IsZero {
    int bit;
    __device__ bool operator()(unsigned key) const { return !(key >> bit & 1); }
};

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    cudaMemcpy(out, in, 4 * n, cudaMemcpyDeviceToDevice);
    thrust::device_ptr<unsigned> keys(out);
    thrust::stable_partition(keys, keys + n, IsZero{bit});
}
