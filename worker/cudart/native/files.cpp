// The program's files. The linker's --wrap sends its reads and writes here.
#include <stdint.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

void __warpgrade_touch(uint64_t address, uint64_t size, bool writing);

static bool is_ours(uint64_t address) { return address >= PROTECTED_START && address < PROTECTED_STOP; }

// The pages of the program's own memory that may be closed, because it has registered them. An empty range is unused.
static struct { uint64_t start, stop; } registered[512];
static unsigned registered_count;

void __warpgrade_note_protection(uint64_t address, uint64_t size, bool is_open)
{
    if (is_ours(address)) return;
    unsigned unused = registered_count;
    for (unsigned n = 0; n < registered_count; n++) {
        auto &each = registered[n];
        if (is_open && each.start == address && each.stop == address + size) each = {};
        if (each.start <= address && address + size <= each.stop) return;
        if (!each.stop) unused = n;
    }
    if (is_open || unused == sizeof registered / sizeof *registered) return;
    registered[unused] = {address, address + size};
    registered_count += unused == registered_count;
}

// The system fails at a closed page, where the program itself would get a signal and go on.
static void open_for_system(const void *bytes, size_t size, bool writing)
{
    uint64_t address = (uint64_t)bytes;
    if (is_ours(address)) return __warpgrade_touch(address, size, writing);
    for (unsigned n = 0; n < registered_count; n++) {
        uint64_t start = std::max(address, registered[n].start), stop = std::min(address + size, registered[n].stop);
        if (start < stop) __warpgrade_touch(start, stop - start, writing);
    }
}

// The judge can write no file of the program's, so it hands over the text.
extern "C" int __warpgrade_describe_graph(const char **text, uint64_t graph);

extern "C" int cudaGraphDebugDotPrint(uint64_t graph, const char *path)
{
    const int OPERATING_SYSTEM = 304;
    const char *text;
    if (int error = __warpgrade_describe_graph(&text, graph)) return error;
    FILE *file = fopen(path, "w");
    return file && (fputs(text, file) >= 0) & !fclose(file) ? 0 : OPERATING_SYSTEM;
}

// Those that move `count` elements of `each` bytes.
#define STREAM_CALL(name, writing)                                                      \
    extern "C" size_t __real_##name(void *, size_t, size_t, FILE *);                    \
    extern "C" size_t __wrap_##name(void *bytes, size_t each, size_t count, FILE *file) \
    {                                                                                   \
        open_for_system(bytes, each * count, writing);                                  \
        return __real_##name(bytes, each, count, file);                                 \
    }

// A call that takes no offset ignores the one that it is passed.
#define RANGE_CALL(name, writing)                                                      \
    extern "C" ssize_t __real_##name(int, void *, size_t, off_t);                      \
    extern "C" ssize_t __wrap_##name(int file, void *bytes, size_t size, off_t offset) \
    {                                                                                  \
        open_for_system(bytes, size, writing);                                         \
        return __real_##name(file, bytes, size, offset);                               \
    }

// `std::ofstream` writes a large block with one of these.
#define VECTOR_CALL(name, writing)                                                                     \
    extern "C" ssize_t __real_##name(int, const iovec *, int, off_t);                                  \
    extern "C" ssize_t __wrap_##name(int file, const iovec *parts, int count, off_t offset)            \
    {                                                                                                  \
        for (int n = 0; n < count; n++) open_for_system(parts[n].iov_base, parts[n].iov_len, writing); \
        return __real_##name(file, parts, count, offset);                                              \
    }

STREAM_CALL(fread, true)
STREAM_CALL(fread_unlocked, true)
STREAM_CALL(fwrite, false)
STREAM_CALL(fwrite_unlocked, false)
RANGE_CALL(read, true)
RANGE_CALL(pread, true)
RANGE_CALL(pread64, true)
RANGE_CALL(write, false)
RANGE_CALL(pwrite, false)
RANGE_CALL(pwrite64, false)
VECTOR_CALL(readv, true)
VECTOR_CALL(preadv, true)
VECTOR_CALL(writev, false)
VECTOR_CALL(pwritev, false)
