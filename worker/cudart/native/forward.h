// Heads a submission's list of the CUDA calls that it makes. Each becomes a function that leads to runtime.cpp.
// Every argument travels in whole words, a dim3 in two, and floats come last. Those that were not passed are ignored.
typedef __UINT64_TYPE__ word;
extern "C" word __warpgrade_forward(const word (&call)[27]);

static word bits(double value)
{
    word held;
    __builtin_memcpy(&held, &value, sizeof held);
    return held;
}

#define SIX(type, n) type n##0, type n##1, type n##2, type n##3, type n##4, type n##5
#define WORDS(type) SIX(type, a), SIX(type, b), SIX(type, c), SIX(type, d)
#define FORWARD(number, name)                                            \
    extern "C" word name(WORDS(word), double x, double y)                \
    {                                                                    \
        return __warpgrade_forward({number, WORDS(), bits(x), bits(y)}); \
    }

// With relocatable device code, nvcc leaves it to the device linker to have each unit register its kernels.
#define LINKED(name)                                   \
    extern "C" void name(void (*register_all)(void **)) \
    {                                                  \
        static void *unit;                             \
        register_all(&unit);                           \
    }
