#include "solve.h"

#include <cassert>

/// Owns a device allocation.
template <typename T>
class DeviceBuffer {
public:
    explicit DeviceBuffer(size_t count) { cudaMalloc(&ptr_, count * sizeof(T)); }
    ~DeviceBuffer() { cudaFree(ptr_); }
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;
    T* get() const { return ptr_; }

private:
    T* ptr_ = nullptr;
};

constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

/// Scans each tile of Size elements independently.
/// @param tile_sums receives one total per tile
template <typename T, int Size>
__global__ void scan_tiles(const T* values, T* prefixes, T* tile_sums, int count)
{
    // The first half stays zero, which removes the branch from the loop.
    __shared__ T padded[2 * Size];
    T* const slot = padded + Size + threadIdx.x;
    const auto index = static_cast<int>(blockIdx.x * Size + threadIdx.x);
    const bool in_range = index < count;

    slot[-Size] = T{};
    T total = in_range ? values[index] : T{};
    for (int reach = 1; reach != Size; reach *= 2) {
        *slot = total;
        __syncthreads();
        total += slot[-reach];
        __syncthreads();
    }

    if (in_range) { prefixes[index] = total; }
    if (threadIdx.x == Size - 1) { tile_sums[blockIdx.x] = total; }
}

template <typename T, int Size>
__global__ void offset_tiles(T* prefixes, const T* tile_prefixes, int count)
{
    for (int index = Size + blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x) {
        prefixes[index] += tile_prefixes[index / Size - 1];
    }
}

template <typename T, int Size = 128>
void inclusive_scan(const T* values, T* prefixes, int count)
{
    static_assert((Size & (Size - 1)) == 0, "Size must be a power of two");
    const int tiles = ceil_div(count, Size);
    DeviceBuffer<T> sums(tiles);
    scan_tiles<T, Size><<<tiles, Size>>>(values, prefixes, sums.get(), count);
    if (tiles > 1) {
        inclusive_scan<T, Size>(sums.get(), sums.get(), tiles);
        offset_tiles<T, Size><<<ceil_div(tiles, 4), Size>>>(prefixes, sums.get(), count);
    }
}

void solve(const float *in, float *out, int n)
{
    assert(n > 0);
    inclusive_scan(in, out, n);
}
