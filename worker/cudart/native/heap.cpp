// The first blocks from malloc and new each end at a page that is not there, and their addresses are never used again.
// So an overrun, or a use after free, crashes where it happens. The linker's --wrap sends the calls here.
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include <atomic>

#include "threads.h"

extern "C" int __warpgrade_no_host_memory(size_t);
extern "C" void *__real_malloc(size_t), *__real_realloc(void *, size_t), *__real_memalign(size_t, size_t);
extern "C" void __real_free(void *);

namespace {

const uintptr_t FIRST = GUARDED_HEAP_START, END = GUARDED_HEAP_STOP, STEP = 1 << 16;
// pinned.py reads it too.
struct alignas(16) Header { size_t size; uintptr_t first, stop; };

std::atomic<uintptr_t> next{FIRST};
std::atomic<int> left{4096};  // The kernel allows a process only so many mappings.

Header *header_of(void *block) { return (uintptr_t)block - FIRST < END - FIRST ? (Header *)block - 1 : nullptr; }

size_t padded(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// The judge hears of a refusal, which may come of our limit and be no mistake of the program's.
void *reported(void *block, size_t size)
{
    if (!block && size && !__warpgrade_is_ours) __warpgrade_no_host_memory(size);
    return block;
}

void *unguarded(size_t size, size_t alignment)
{
    return alignment > alignof(Header) ? __real_memalign(alignment, size) : __real_malloc(size);
}

void *allocate(size_t size, size_t alignment = alignof(Header))
{
    if (alignment < alignof(Header)) alignment = alignof(Header);
    if (left <= 0 || size > (END - FIRST) / 2 || STEP % alignment) return unguarded(size, alignment);
    size_t room = padded(size, alignment), span = padded(room + sizeof(Header), STEP);
    uintptr_t first = next.fetch_add(span + STEP);
    if (first + span > END) return unguarded(size, alignment);
    if (mmap((void *)first, span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        return nullptr;
    void *block = (void *)(first + span - room);
    *header_of(block) = {size, first, first + span};
    left--;
    return memset(block, STALE_BYTE, room);
}

}  // namespace

extern "C" void *__wrap_malloc(size_t size) { return reported(allocate(size), size); }

extern "C" void __wrap_free(void *block)
{
    Header *header = header_of(block);
    if (!header) return __real_free(block);
    // A pointer into the middle of a block has no header before it.
    uintptr_t padding = header->stop - header->size - (uintptr_t)block;
    if (!header_of((void *)header->first) || header->stop % STEP || padding >= STEP) __builtin_abort();
    munmap((void *)header->first, header->stop - header->first);
}

extern "C" void *__wrap_memalign(size_t alignment, size_t size) { return reported(allocate(size, alignment), size); }

extern "C" void *__wrap_aligned_alloc(size_t alignment, size_t size) { return __wrap_memalign(alignment, size); }

extern "C" int __wrap_posix_memalign(void **into, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1)) return EINVAL;
    void *block = __wrap_memalign(alignment, size);
    if (block) *into = block;
    return block ? 0 : ENOMEM;
}

extern "C" void *__wrap_calloc(size_t count, size_t each)
{
    size_t size;
    void *block = __builtin_mul_overflow(count, each, &size) ? nullptr : __wrap_malloc(size);
    return block ? memset(block, 0, size) : nullptr;
}

extern "C" void *__wrap_realloc(void *old, size_t size)
{
    Header *header = header_of(old);
    if (old && !header) return reported(__real_realloc(old, size), size);
    void *block = __wrap_malloc(size);
    if (!block || !old) return block;
    memcpy(block, old, size < header->size ? size : header->size);
    __wrap_free(old);
    return block;
}
