// NVIDIA's header, with the default generator's skipping ahead moved into one function.
// A card runs that as it stands. The simulator knows it by name, and does the same natively.
#pragma once

#if defined(__CUDA_ARCH__) && !defined(QUALIFIERS)
struct curandStateXORWOW;
struct __warpgrade_xorwow { unsigned v[5], d; };

template <typename T, int N> static __forceinline__ __device__ void _skipahead_inplace(unsigned long long, T *);
template <typename T, int N> static __forceinline__ __device__ void _skipahead_sequence_inplace(unsigned long long, T *);
template <> __forceinline__ __device__ void _skipahead_inplace<curandStateXORWOW, 5>(unsigned long long, curandStateXORWOW *);
template <> __forceinline__ __device__ void _skipahead_sequence_inplace<curandStateXORWOW, 5>(unsigned long long, curandStateXORWOW *);

#include_next <curand_kernel.h>

// It counts as used, so that the optimiser leaves its parameters as they are.
extern "C" inline __noinline__ __device__ __attribute__((used)) __warpgrade_xorwow
__warpgrade_skip_ahead(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned long long count, int of_subsequences)
{
    __warpgrade_xorwow state = {{a, b, c, d, e}, 0};
    if (of_subsequences) _skipahead_sequence_inplace<__warpgrade_xorwow, 5>(count, &state);
    else _skipahead_inplace<__warpgrade_xorwow, 5>(count, &state);
    return state;
}

static __forceinline__ __device__ void __warpgrade_skip(unsigned *v, unsigned long long count, int of_subsequences)
{
    if (!count) return;
    __warpgrade_xorwow after = __warpgrade_skip_ahead(v[0], v[1], v[2], v[3], v[4], count, of_subsequences);
    v[0] = after.v[0], v[1] = after.v[1], v[2] = after.v[2], v[3] = after.v[3], v[4] = after.v[4];
}

template <> __forceinline__ __device__ void _skipahead_inplace<curandStateXORWOW, 5>(unsigned long long count, curandStateXORWOW *state)
{
    __warpgrade_skip(state->v, count, 0);
    state->d += 362437 * (unsigned)count;
}

template <> __forceinline__ __device__ void _skipahead_sequence_inplace<curandStateXORWOW, 5>(unsigned long long count, curandStateXORWOW *state)
{
    __warpgrade_skip(state->v, count, 1);
}
#else
#include_next <curand_kernel.h>
#endif
