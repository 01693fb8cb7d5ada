// The program's files. The linker's --wrap sends its reads and writes here.
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

void __warpgrade_touch(uint64_t address, uint64_t size, bool writing);

// The system fails at a closed page, where the program itself would get a signal and go on.
static void open_for_system(const void *bytes, size_t size, bool writing)
{
    uint64_t address = (uint64_t)bytes;
    if (address >= PROTECTED_START && address < PROTECTED_STOP) __warpgrade_touch(address, size, writing);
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

extern "C" size_t __real_fread(void *, size_t, size_t, FILE *), __real_fwrite(const void *, size_t, size_t, FILE *);
extern "C" ssize_t __real_read(int, void *, size_t), __real_write(int, const void *, size_t);

extern "C" size_t __wrap_fread(void *into, size_t each, size_t count, FILE *file)
{
    open_for_system(into, each * count, true);
    return __real_fread(into, each, count, file);
}

extern "C" size_t __wrap_fwrite(const void *from, size_t each, size_t count, FILE *file)
{
    open_for_system(from, each * count, false);
    return __real_fwrite(from, each, count, file);
}

extern "C" ssize_t __wrap_read(int file, void *into, size_t size)
{
    open_for_system(into, size, true);
    return __real_read(file, into, size);
}

extern "C" ssize_t __wrap_write(int file, const void *from, size_t size)
{
    open_for_system(from, size, false);
    return __real_write(file, from, size);
}
