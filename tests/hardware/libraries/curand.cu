// Draws from each of cuRAND's generators, through the host's API and the device's.
#include <cstdio>
#include <curand.h>
#include <curand_kernel.h>
#include <vector>

constexpr int MOST = 20000;
static void *device;
#define TRY(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

// Where a maths function takes part, the last bits depend on it, so the line has values and not a hash of their bits.
template <class T> void show(const char *generator, const char *what, int status, int count, bool is_exact = true)
{
    std::vector<T> values(count);
    unsigned long long hash = 0;
    if (!status) cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost);
    for (size_t n = 0; n < count * sizeof(T); n++) hash = hash * 1000003 + ((unsigned char *)values.data())[n];
    printf("%s%s %s: %d", is_exact ? "" : "about ", generator, what, status);
    if (is_exact) printf(" %llx", hash);
    for (int n = 0; n < count; n += n < 3 ? 1 : count / 5) printf(" %.*g", sizeof(T) == 4 ? 10 : 17, (double)values[n]);
    printf("\n");
}

static void from_the_host(const char *name, curandRngType_t type)
{
    curandGenerator_t g;
    auto words = (unsigned *)device;
    auto floats = (float *)device;
    auto doubles = (double *)device;
    curandCreateGenerator(&g, type);
    printf("%s seed: %d\n", name, curandSetPseudoRandomGeneratorSeed(g, 1234));
    printf("%s dimensions: %d\n", name, curandSetQuasiRandomGeneratorDimensions(g, 2));
    show<float>(name, "uniform", curandGenerateUniform(g, floats, MOST), MOST);
    show<float>(name, "a few more", curandGenerateUniform(g, floats, 10), 10);
    show<unsigned>(name, "words", curandGenerate(g, words, MOST), MOST);
    show<unsigned long long>(name, "long words", curandGenerateLongLong(g, (unsigned long long *)device, 100), 100);
    show<double>(name, "doubles", curandGenerateUniformDouble(g, doubles, MOST), MOST);
    show<float>(name, "normal", curandGenerateNormal(g, floats, MOST, 1, 2), MOST, false);
    show<double>(name, "normal doubles", curandGenerateNormalDouble(g, doubles, MOST, -1, 0.5), MOST, false);
    show<float>(name, "log-normal", curandGenerateLogNormal(g, floats, 100, 0.5f, 0.25f), 100, false);
    show<double>(name, "log-normal doubles", curandGenerateLogNormalDouble(g, doubles, 100, 0.5, 0.25), 100, false);
    show<float>(name, "an odd count", curandGenerateNormal(g, floats, 7, 0, 1), 7, false);
    show<float>(name, "uniform after those", curandGenerateUniform(g, floats, MOST), MOST);
    show<unsigned>(name, "poisson", curandGeneratePoisson(g, words, MOST, 4.5), MOST);
    show<unsigned>(name, "large poisson", curandGeneratePoisson(g, words, 1000, 3000), 1000);
    printf("%s offset: %d\n", name, curandSetGeneratorOffset(g, 100002));
    show<float>(name, "after the offset", curandGenerateUniform(g, floats, MOST), MOST);
    for (auto order : {CURAND_ORDERING_PSEUDO_LEGACY, CURAND_ORDERING_PSEUDO_SEEDED, CURAND_ORDERING_PSEUDO_BEST}) {
        if (type != CURAND_RNG_PSEUDO_XORWOW && type != CURAND_RNG_PSEUDO_PHILOX4_32_10) break;
        char what[20];
        snprintf(what, sizeof what, "ordering %d", order);
        int status = curandSetGeneratorOrdering(g, order);
        show<float>(name, what, status ? status : curandGenerateUniform(g, floats, MOST), MOST);
    }
    curandDestroyGenerator(g);
}

template <class State> __global__ void draw(unsigned *out, int spare_bits = 0)
{
    State state;
    unsigned long long t = threadIdx.x;
    curand_init(77 + t % 2, t < 32 ? t : t * 0x9e3779b97f4a7c15 >> (t - 32 + spare_bits), t % 3 ? t * t * t << (t % 40) : 0, &state);
    out[3 * t] = curand(&state);
    skipahead(1000 + t, &state);
    out[3 * t + 1] = __float_as_uint(curand_uniform(&state));
    skipahead_sequence(t, &state);
    out[3 * t + 2] = curand(&state);
}

__global__ void shaped(float *out)
{
    curandState state;
    curand_init(5, threadIdx.x, 0, &state);
    out[threadIdx.x] = curand_normal(&state) + curand_normal_double(&state) + curand_log_normal(&state, 0, 1);
    out[threadIdx.x] += curand_poisson(&state, 3);
}

static void from_the_device()
{
    draw<curandState><<<1, 64>>>((unsigned *)device), show<unsigned>("device", "xorwow", 0, 192);
    draw<curandStatePhilox4_32_10_t><<<1, 64>>>((unsigned *)device), show<unsigned>("device", "philox", 0, 192);
    draw<curandStateMRG32k3a><<<1, 64>>>((unsigned *)device, 14), show<unsigned>("device", "mrg32k3a", 0, 192);
    shaped<<<1, 32>>>((float *)device), show<float>("device", "distributions", 0, 32, false);
    curandDirectionVectors32_t *narrow;
    curandDirectionVectors64_t *wide;
    unsigned *scrambles;
    unsigned long long *wide_scrambles;
    TRY(curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
    TRY(curandGetDirectionVectors64(&wide, CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6));
    TRY(curandGetScrambleConstants32(&scrambles)); TRY(curandGetScrambleConstants64(&wide_scrambles));
    printf("tables: %x %llx %x %llx\n", narrow[19999][31], wide[19999][63], scrambles[19999], wide_scrambles[19999]);
    TRY(curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
}

int main()
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    cudaMalloc(&device, MOST * 8);
    from_the_host("xorwow", CURAND_RNG_PSEUDO_XORWOW), from_the_host("philox", CURAND_RNG_PSEUDO_PHILOX4_32_10);
    from_the_host("mrg32k3a", CURAND_RNG_PSEUDO_MRG32K3A), from_the_host("mtgp32", CURAND_RNG_PSEUDO_MTGP32);
    from_the_host("mt19937", CURAND_RNG_PSEUDO_MT19937);
    from_the_host("sobol32", CURAND_RNG_QUASI_SOBOL32), from_the_host("scrambled sobol32", CURAND_RNG_QUASI_SCRAMBLED_SOBOL32);
    from_the_host("sobol64", CURAND_RNG_QUASI_SOBOL64), from_the_host("scrambled sobol64", CURAND_RNG_QUASI_SCRAMBLED_SOBOL64);
    from_the_device();
    curandGenerator_t g;
    float host[4];
    TRY(curandCreateGenerator(&g, (curandRngType_t)7)); TRY(curandGenerateUniform(nullptr, host, 4));
    TRY(curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_DEFAULT)); TRY(curandGenerateSeeds(g));
    TRY(curandGenerateUniform(g, host, 4)); printf("on the host: %.9g\n", host[3]);
    TRY(curandGenerateUniform(g, host, 0)); TRY(curandGeneratePoisson(g, (unsigned *)host, 4, -1));
    TRY(curandDestroyGenerator(g));
    cudaFree(device);
}
