// Each kernel gets 64 KiB of small whole numbers as halves, and as many unwritten bytes.
#include <mma.h>
using namespace nvcuda::wmma;
using A = fragment<matrix_a, 16, 16, 16, half, row_major>;
using B = fragment<matrix_b, 16, 16, 16, half, row_major>;
using C = fragment<accumulator, 16, 16, 16, float>;
#define KERNEL(name) extern "C" __global__ void name(const half *in, float *out)

__device__ void square(const half *tile, float *out, int stride = 16)
{
    A a; B b; C c;
    fill_fragment(c, 0.0f);
    load_matrix_sync(a, tile, stride); //! square
    load_matrix_sync(b, tile, stride);
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, mem_row_major); //! stored
}

// 128 by 128, with a tile for each of a block's four warps.
KERNEL(gemm)
{
    __shared__ __align__(32) half left[32][24], right[16][40];
    int warp = threadIdx.x / 32, row = blockIdx.x / 4 * 32, column = blockIdx.x % 4 * 32;
    A a; B b; C c;
    fill_fragment(c, 0.0f);
    for (int k = 0; k < 128; k += 16) {
        for (int i = threadIdx.x; i < 512; i += 128) {
            left[i / 16][i % 16] = in[(row + i / 16) * 128 + k + i % 16];
            right[i / 32][i % 32] = in[16384 + (k + i / 32) * 128 + column + i % 32];
        }
        __syncthreads();
        load_matrix_sync(a, &left[warp / 2 * 16][0], 24);
        load_matrix_sync(b, &right[0][warp % 2 * 16], 40);
        mma_sync(c, a, b, c);
        __syncthreads();
    }
    store_matrix_sync(out + (row + warp / 2 * 16) * 128 + column + warp % 2 * 16, c, 128, mem_row_major);
}

template <int kStride> __device__ void staged(const half *in, float *out, int rows = 16)
{
    __shared__ __align__(32) half tile[16][kStride];
    __shared__ __align__(32) float result[256];
    for (int i = threadIdx.x; i < 16 * rows; i += 32) tile[i / 16][i % 16] = in[i];
    square(tile[0], result, kStride);
    for (int i = threadIdx.x; i < 256; i += 32) out[i] = result[i];
}
KERNEL(one_warp_needs_no_barrier) { staged<24>(in, out); }
KERNEL(rows_in_the_same_banks) { staged<64>(in, out); }
KERNEL(tail_never_written) { staged<16>(in, out, 15); }

KERNEL(padding_is_dropped)
{
    __shared__ __align__(32) half tile[256];
    __shared__ __align__(32) float result[256];
    for (int i = threadIdx.x; i < 80; i += 32) tile[i] = in[i];
    A a; B b; C c;
    fill_fragment(c, 0.0f);
    load_matrix_sync(a, tile, 16);
    load_matrix_sync(b, in, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(result, c, 16, mem_row_major);
    for (int i = threadIdx.x; i < 80; i += 32) out[i] = result[i];
}

KERNEL(integer_garbage_times_zero)
{
    __shared__ __align__(32) signed char left[256], right[256];
    for (int i = threadIdx.x; i < 256; i += 32) {
        if (i % 16 < 5) left[i] = 1;
        right[i] = i / 16 < 5;
    }
    fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
    fragment<matrix_b, 16, 16, 16, signed char, row_major> b;
    fragment<accumulator, 16, 16, 16, int> c;
    fill_fragment(c, 0);
    load_matrix_sync(a, left, 16);
    load_matrix_sync(b, right, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync((int *)out, c, 16, mem_row_major);
}

KERNEL(one_lane_waits_first)
{
    __shared__ int flag;
    if (threadIdx.x == 0) flag = 0;
    __syncthreads();
    if (threadIdx.x == 0) while (!atomicAdd(&flag, 0)) {}
    if (threadIdx.x < 32) square(in, out);
    if (threadIdx.x == 32) atomicExch(&flag, 1);
}

KERNEL(sum_never_filled)
{
    A a; B b; C c;
    load_matrix_sync(a, in, 16);
    load_matrix_sync(b, in, 16);
    mma_sync(c, a, b, c); //! unfilled
    store_matrix_sync(out, c, 16, mem_row_major);
}

KERNEL(past_the_end) { square(in + 32768 - 240, out); }
KERNEL(odd_start) { square(in + 4, out); }
KERNEL(odd_stride) { square(in, out, 17); }
KERNEL(a_tile_for_each_lane) { square(in + 16 * threadIdx.x, out); }
KERNEL(some_lanes_leave) { if (threadIdx.x < 16) square(in, out); }
KERNEL(some_lanes_go_on) { if (threadIdx.x < 16) square(in, out); __syncthreads(); }
KERNEL(two_calls) { if (threadIdx.x < 16) square(in, out); else square(in, out + 256); }
KERNEL(whole_warps) { square(in + 256 * (threadIdx.x / 32), out); }

KERNEL(no_barrier_between_warps)
{
    __shared__ __align__(32) half tile[256];
    tile[threadIdx.x] = in[threadIdx.x];
    if (threadIdx.x < 32) square(tile, out);
}

__device__ void rows_at(const half *in, float *out, int offset)
{
    __shared__ __align__(16) half tile[128];
    for (int i = threadIdx.x; i < 128; i += 32) tile[i] = in[i];
    unsigned x, address = __cvta_generic_to_shared(tile + offset);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(x) : "r"(address)); //! ldmatrix
    out[threadIdx.x] = x;
}
KERNEL(only_eight_rows_count) { rows_at(in, out, threadIdx.x < 8 ? 8 * threadIdx.x : 1001); }
KERNEL(odd_row) { rows_at(in, out, threadIdx.x * 4); }
KERNEL(row_outside) { rows_at(in, out, threadIdx.x * 24); }

KERNEL(sparse)
{
    float d[4] = {};
    asm volatile("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4,%4}, {%0,%1,%2,%3}, %4, 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(0x4444)); //! sparse
    out[threadIdx.x] = d[0];
}
