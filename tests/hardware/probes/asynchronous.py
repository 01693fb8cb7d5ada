"""Ampere's asynchronous copies and barriers, through the libraries that emit them."""

from functools import partial

from tests.hardware.probe import Suite, cuda

PREAMBLE = """
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/annotated_ptr>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>
namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
#define TILE __shared__ alignas(16) unsigned long long tile[128]; unsigned t = threadIdx.x; auto* first = in + (i - t);
#define BARRIER __shared__ Barrier barrier; if (t == 0) init(&barrier, 64); __syncthreads();
#define HANDLE cuda::device::barrier_native_handle(barrier)
// The library's own waits have no limit, and a faulty probe must not hold the card.
#define UNTIL(done) for (long long start = clock64(); !(done) && clock64() - start < 1000000000;) {}
#define IS_OVER(parity) barrier.try_wait_parity_for(parity, cuda::std::chrono::nanoseconds(0))
#define MEET(count) { auto token = barrier.arrive(count); UNTIL(__mbarrier_test_wait(HANDLE, token)) }
"""
WAIT = "__pipeline_commit(); __pipeline_wait_prior(0);"
probe = partial(cuda, signature="b64 = b64", oldest=80)


def _copies():
    for size, zeros in ((4, 0), (8, 0), (16, 0), (8, 3), (16, 5), (16, 16)):
        copy = f"__pipeline_memcpy_async(tile + 2 * t, in + (i & ~1), {size}, {zeros});"
        yield from probe(
            f"TILE tile[2 * t] = tile[2 * t + 1] = 7; {copy} {WAIT} d = tile[2 * t] + 3 * tile[2 * t + 1];"
        )
    yield from probe(
        "TILE for (int n = 0; n < 2; n++) { __pipeline_memcpy_async(tile + 64 * n + t, first + (t ^ n), 8);"
        " __pipeline_commit(); } __pipeline_wait_prior(1); __syncthreads(); d = tile[63 - t];"
        " __pipeline_wait_prior(0); d += 3 * tile[64 + t];"
    )
    yield from probe(
        "TILE auto block = cg::this_thread_block(); cg::memcpy_async(block, tile, first, 512); cg::wait(block);"
        " d = tile[63 - t];"
    )
    yield from probe(
        "TILE auto pipe = cuda::make_pipeline(); pipe.producer_acquire();"
        " cuda::memcpy_async(tile + t, in + i, 8, pipe); pipe.producer_commit(); pipe.consumer_wait(); d = tile[t];"
        " pipe.consumer_release();"
    )


def _barriers():
    start = "TILE BARRIER tile[t] = d = a;"
    yield from probe(f"{start} for (int n = 1; n < 4; n++) {{ tile[t] = d; MEET(1) d += tile[t ^ 17 * n]; MEET(1) }}")
    yield from probe(f"{start} if (t >= 40) barrier.arrive_and_drop(); else {{ MEET(1) d = tile[t + 24]; MEET(1) }}")
    yield from probe(f"{start} __syncwarp(); if (t % 32 == 0) {{ MEET(32) d = tile[63 - t]; }}")
    yield from probe(f"{start} (void)barrier.arrive(); UNTIL(IS_OVER(false)) d = tile[63 - t];")
    yield from probe(f"{start} d = IS_OVER(t & 1);")
    yield from probe(f"{start} MEET(1) __syncthreads(); if (t == 0) __mbarrier_inval(HANDLE);")
    yield from probe(
        "TILE BARRIER cuda::memcpy_async(cg::this_thread_block(), tile, first, 512, barrier); MEET(1) d = tile[63 - t];"
    )


def _cache_policies():
    for policy in ("persisting", "streaming"):
        yield from probe(f"cuda::annotated_ptr<const unsigned long long, cuda::access_property::{policy}>(in)[i]")
    yield from probe("cuda::apply_access_property(in, 128, cuda::access_property::normal{}); d = a;")


SUITES = [Suite("asynchronous", [*_copies(), *_barriers(), *_cache_policies()], PREAMBLE, is_ptx=False)]
