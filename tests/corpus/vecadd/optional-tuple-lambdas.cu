//! verdict: passed
//! why: an empty optional is returned by value with its payload unset, and the payload is read only when present
#include <cuda/std/optional>
#include <cuda/std/tuple>

using Item = cuda::std::tuple<float, float, float *>;

__device__ __noinline__ cuda::std::optional<Item> fetch(const float *a, const float *b, float *c, int i, int n) {
    if (i >= n) {
        return cuda::std::nullopt;
    }
    return Item{a[i], b[i], c + i};
}

__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    auto item = fetch(a, b, c, blockIdx.x * blockDim.x + threadIdx.x, n);
    auto store = [](float x, float y, float *to) {
        *to = x + y;
    };
    if (item) {
        cuda::std::apply(store, *item);
    }
}
