// Fetches from textures of each shape, format and mode. A line has a case's name, and four words for each fetch.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

enum Form { FLAT, LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, PITCHED };
enum Way { PLAIN, LOD, GRAD, GATHER };
static const char *FORMS[] = {"flat", "line", "plane", "volume", "lines", "planes", "cube", "cubes", "pitched"};
static const char *MODES[] = {"wrap", "clamp", "mirror", "border"};
struct Place { float x, y, z, level; int layer; float4 dx, dy; };

template <class T> __device__ T fetch(cudaTextureObject_t t, Form form, Way way, Place p)
{
    float2 dx = {p.dx.x, p.dx.y}, dy = {p.dy.x, p.dy.y};
    if (way == GATHER) return tex2Dgather<T>(t, p.x, p.y, p.layer & 3);
    if (way == GRAD && form == LINE) return tex1DGrad<T>(t, p.x, dx.x, dy.x);
    if (way == GRAD && form == PLANE) return tex2DGrad<T>(t, p.x, p.y, dx, dy);
    if (way == GRAD) return tex3DGrad<T>(t, p.x, p.y, p.z, p.dx, p.dy);
    if (way == LOD && form == LINE) return tex1DLod<T>(t, p.x, p.level);
    if (way == LOD && form == PLANE) return tex2DLod<T>(t, p.x, p.y, p.level);
    if (way == LOD && form == PLANES) return tex2DLayeredLod<T>(t, p.x, p.y, p.layer, p.level);
    if (way == LOD && form == CUBE) return texCubemapLod<T>(t, p.x, p.y, p.z, p.level);
    if (way == LOD) return tex3DLod<T>(t, p.x, p.y, p.z, p.level);
    switch (form) {
    case FLAT: return tex1Dfetch<T>(t, (int)p.x);
    case LINE: return tex1D<T>(t, p.x);
    case VOLUME: return tex3D<T>(t, p.x, p.y, p.z);
    case LINES: return tex1DLayered<T>(t, p.x, p.layer);
    case PLANES: return tex2DLayered<T>(t, p.x, p.y, p.layer);
    case CUBE: return texCubemap<T>(t, p.x, p.y, p.z);
    case CUBES: return texCubemapLayered<T>(t, p.x, p.y, p.z, p.layer);
    default: return tex2D<T>(t, p.x, p.y);
    }
}

template <class T> __global__ void sample(cudaTextureObject_t t, Form form, Way way, const Place *at, T *out)
{
    out[threadIdx.x] = fetch<T>(t, form, way, at[threadIdx.x]);
}

static unsigned state, count = 32;
static unsigned random_word()
{
    state = state * 1664525 + 1013904223;
    return (state ^ state >> 15) * 2246822519u ^ state >> 13;
}
static float between(float low, float high) { return low + (high - low) * (float)(random_word() >> 12) / 1048576; }

struct Case {
    Form form = PLANE;
    char kind = 'f';
    int bits = 32, channels = 4, levels = 0;
    Way way = PLAIN;
    bool odd_texels = false, odd_places = false;
    cudaTextureDesc how = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
};

static std::vector<char> texels(const Case &c, size_t elements)
{
    const unsigned odd[] = {0x7f800000, 0xff800000, 0x7fc12345, 0x80000000, 0x00001234, 0x7f7fffff, 0, 0x3f800000};
    const unsigned odd_halves[] = {0x7c00, 0xfc00, 0x7e12, 0x8000, 0x0012, 0x7bff, 0, 0x3c00};
    std::vector<char> bytes(elements * c.channels * c.bits / 8);
    for (size_t at = 0; at < bytes.size(); at += c.bits / 8) {
        unsigned word = random_word(), pick = random_word() >> 8;
        if (c.kind == 'f') word = c.bits == 32 ? (word & 0x80ffffff) | 0x3f000000 : (word & 0x87ff) | 0x3800;
        if (c.kind != 'f' && pick % 16 == 0) word = 1u << (c.bits - 1);
        if (c.odd_texels && pick % 3 == 0) word = (c.bits == 32 ? odd : odd_halves)[pick / 3 % 8];
        memcpy(&bytes[at], &word, c.bits / 8);
    }
    return bytes;
}

static void fill(const Case &c, cudaArray_t array)
{
    cudaExtent size;
    cudaArrayGetInfo(nullptr, &size, nullptr, array);
    size.height += !size.height, size.depth += !size.depth;
    std::vector<char> bytes = texels(c, size.width * size.height * size.depth);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(bytes.data(), size.width * c.channels * c.bits / 8, size.width, size.height);
    copy.dstArray = array, copy.extent = size, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
}

// From well before the texture to well after it. A quarter lie on quarters of a texel, so on edges and centres too.
static std::vector<Place> places(const Case &c, cudaExtent size)
{
    const float odd[] = {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, 70000.25f, -0.0f, 1e-40f};
    std::vector<Place> all(count);
    for (unsigned n = 0; n < count; n++) {
        Place &p = all[n];
        float *axes[] = {&p.x, &p.y, &p.z}, extents[] = {(float)size.width, (float)size.height, (float)size.depth};
        for (int axis = 0; axis < 3; axis++) {
            float at = n % 2 ? between(0, 1) : between(-1.5f, 2.5f), extent = fmaxf(extents[axis], 1);
            if (n % 8 < 2) at = roundf(at * extent * 4) / 4 / (c.how.normalizedCoords ? extent : 1);
            else if (!c.how.normalizedCoords) at *= extent;
            if (c.form == CUBE || c.form == CUBES) at = n % 8 ? between(-2, 2) : (random_word() >> 9 & 1) - 0.5f;
            *axes[axis] = c.odd_places && n / 8 % 2 == axis ? odd[n % 8] : at;
        }
        p.layer = (int)(random_word() >> 8) % 6 - 1;
        p.level = n % 4 ? between(-1, 5) : roundf(between(0, 8)) / 2;
        float reach = ldexpf(1, -(int)(n % 5));
        p.dx = {between(0, reach), n % 2 ? between(-reach, reach) : 0, 0, 0};
        p.dy = {0, between(0, reach), n % 3 ? between(0, reach) : 0, 0};
    }
    return all;
}

static void run(const std::string &title, const Case &c)
{
    const cudaExtent sizes[] = {{35, 0, 0}, {7, 0, 0}, {7, 5, 0},  {7, 5, 3}, {7, 0, 3},
                                {7, 5, 3},  {4, 4, 6}, {4, 4, 12}, {7, 5, 0}};
    const unsigned layered = cudaArrayLayered, cube = cudaArrayCubemap;
    const unsigned flags[] = {0, 0, c.way == GATHER ? cudaArrayTextureGather : 0u, 0, layered, layered, cube, cube | layered};
    cudaExtent size = sizes[c.form];
    auto kind = c.kind == 'f' ? cudaChannelFormatKindFloat : c.kind == 's' ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
    int two = c.channels > 1 ? c.bits : 0, four = c.channels > 2 ? c.bits : 0;
    cudaChannelFormatDesc format = cudaCreateChannelDesc(c.bits, two, four, four, kind);
    cudaResourceDesc where = {};
    void *memory = nullptr;
    cudaArray_t array = nullptr;
    cudaMipmappedArray_t pyramid = nullptr;
    state = 1;
    if (c.form == FLAT || c.form == PITCHED) {
        size_t pitch, rows = c.form == FLAT ? 1 : size.height, row = size.width * c.channels * c.bits / 8;
        cudaMallocPitch(&memory, &pitch, row, rows);
        cudaMemcpy2D(memory, pitch, texels(c, size.width * rows).data(), row, row, rows, cudaMemcpyHostToDevice);
        where.resType = c.form == FLAT ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
        if (c.form == FLAT) where.res.linear = {memory, format, row};
        else where.res.pitch2D = {memory, format, size.width, rows, pitch};
    } else if (c.levels) {
        size.width = c.form == CUBE ? 8 : 14, size.height *= 2, size.depth *= c.form == VOLUME ? 3 : 1;
        cudaMallocMipmappedArray(&pyramid, &format, size, c.levels, flags[c.form]);
        for (int level = 0; level < c.levels; level++) {
            cudaArray_t one;
            cudaGetMipmappedArrayLevel(&one, pyramid, level);
            fill(c, one);
        }
        where.resType = cudaResourceTypeMipmappedArray, where.res.mipmap.mipmap = pyramid;
    } else {
        cudaMalloc3DArray(&array, &format, size, flags[c.form]);
        fill(c, array);
        where.resType = cudaResourceTypeArray, where.res.array.array = array;
    }
    static Place *at;
    static uint4 *out;
    if (!at) cudaMalloc(&at, count * sizeof *at), cudaMalloc(&out, count * sizeof *out);
    cudaMemcpy(at, places(c, size).data(), count * sizeof *at, cudaMemcpyHostToDevice);
    cudaTextureObject_t t = 0;
    std::vector<unsigned> words(4 * count);
    printf("%s %s %c%dx%d %s %s%s%s:", title.c_str(), FORMS[c.form], c.kind, c.bits, c.channels, MODES[c.how.addressMode[0]],
           c.how.filterMode ? "linear" : "point", c.how.normalizedCoords ? " unit" : "", c.how.readMode ? " scaled" : "");
    if (cudaCreateTextureObject(&t, &where, &c.how, nullptr) == cudaSuccess) {
        if (c.kind == 'f' || c.how.readMode) sample<<<1, count>>>(t, c.form, c.way, at, (float4 *)out);
        else if (c.kind == 's') sample<<<1, count>>>(t, c.form, c.way, at, (int4 *)out);
        else sample<<<1, count>>>(t, c.form, c.way, at, out);
        cudaMemcpy(words.data(), out, count * sizeof *out, cudaMemcpyDeviceToHost);
        cudaDestroyTextureObject(t);
    }
    if (cudaError_t error = cudaGetLastError()) printf(" error %d", error);
    else for (unsigned word : words) printf(" %x", word);
    printf("\n");
    cudaFree(memory), cudaFreeArray(array);
    if (pyramid) cudaFreeMipmappedArray(pyramid);
}

static Case with(Case c, int mode, int filter, int is_normalised)
{
    for (auto &each : c.how.addressMode) each = (cudaTextureAddressMode)mode;
    c.how.filterMode = (cudaTextureFilterMode)filter, c.how.normalizedCoords = is_normalised;
    return c;
}

static void formats()
{
    for (char kind : {'u', 's', 'f'})
        for (int bits : {8, 16, 32})
            for (int channels : {1, 2, 4}) {
                if (kind == 'f' && bits == 8) continue;
                Case c{PLANE, kind, bits, channels}, flat{FLAT, kind, bits, channels};
                run("format", c), run("format", flat);
                if (kind != 'f' && bits == 32) continue;
                if (kind != 'f') {
                    c.how.readMode = flat.how.readMode = cudaReadModeNormalizedFloat;
                    run("format", c), run("format", flat);
                }
                run("format", with(c, cudaAddressModeClamp, 1, 0));
            }
    for (int filter : {0, 1}) {
        Case c = with({PLANE, 'u', 8}, cudaAddressModeClamp, filter, 0);
        c.how.readMode = cudaReadModeNormalizedFloat, c.how.sRGB = 1;
        run("srgb", c);
    }
}

static void modes()
{
    for (int filter : {0, 1}) {
        for (Form form : {LINE, PLANE, VOLUME, LINES, PLANES, PITCHED, CUBE, CUBES})
            for (int mode = 0; mode < 4; mode++)
                for (int is_normalised : {0, 1}) run("mode", with({form}, mode, filter, is_normalised));
        Case mixed = with({VOLUME}, cudaAddressModeWrap, filter, 1), seamless = with({CUBE}, cudaAddressModeClamp, filter, 1);
        mixed.how.addressMode[1] = cudaAddressModeBorder, mixed.how.addressMode[2] = cudaAddressModeMirror;
        seamless.how.seamlessCubemap = 1;
        run("mixed", mixed), run("seamless", seamless);
    }
    for (int mode = 0; mode < 4; mode++) {
        run("gather", with({PLANE, 'f', 32, 4, 0, GATHER}, mode, 0, 1));
        run("gather", with({PLANE, 'u', 8, 4, 0, GATHER}, mode, 0, 0));
    }
}

static void edges()
{
    for (int filter : {0, 1}) {
        for (Case c : {Case{}, Case{PLANE, 'f', 32, 1}, Case{PLANE, 'f', 16}, Case{PLANE, 'u', 8}, Case{PLANE, 's', 16}}) {
            c = with(c, cudaAddressModeBorder, filter, 0);
            c.how.readMode = c.kind == 'f' ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
            c.how.borderColor[0] = 0.3f, c.how.borderColor[1] = 2.5f, c.how.borderColor[2] = -0.7f, c.how.borderColor[3] = 1;
            run("colour", c);
            c.how.readMode = cudaReadModeElementType;
            if (c.kind != 'f' && !filter) run("colour", c);
        }
        for (int bits : {16, 32}) run("odd texels", with({PLANE, 'f', bits, 4, 0, PLAIN, true}, cudaAddressModeClamp, filter, 0));
        for (int mode = 0; mode < 4; mode++) run("odd places", with({PLANE, 'f', 32, 4, 0, PLAIN, false, true}, mode, filter, 1));
        run("odd places", with({PLANE, 'f', 32, 4, 0, PLAIN, false, true}, cudaAddressModeClamp, filter, 0));
    }
}

static void mipmaps()
{
    for (int between_levels : {0, 1})
        for (int filter : {0, 1})
            for (Form form : {LINE, PLANE, VOLUME, PLANES, CUBE}) {
                Case c = with({form, 'f', 32, 4, 4, LOD}, cudaAddressModeClamp, filter, 1);
                std::string title = between_levels ? "blended " : "nearest ";
                c.how.mipmapFilterMode = (cudaTextureFilterMode)between_levels, c.how.maxMipmapLevelClamp = 9;
                run(title + "level", c);
                if (form > VOLUME) continue;
                c.way = GRAD, run(title + "gradient", c);
                if (form != PLANE || filter) continue;
                c.way = LOD, c.how.disableTrilinearOptimization = 1, run(title + "exact level", c);
                c.how.normalizedCoords = 0, run(title + "level in texels", c), c.how.normalizedCoords = 1;
                c.how.mipmapLevelBias = 0.75f, run(title + "biased level", c);
                c.way = PLAIN, run(title + "biased base", c);
                c.way = LOD, c.how.minMipmapLevelClamp = 0.75f, c.how.maxMipmapLevelClamp = 2.25f, run(title + "clamped level", c);
                c.way = PLAIN, c.how.mipmapLevelBias = 0, run(title + "clamped base", c);
            }
    run("only level", with({PLANE, 'f', 32, 4, 0, LOD}, cudaAddressModeClamp, 0, 1));
}

int main(int argc, char **argv)
{
    if (argc > 1) count = atoi(argv[1]);
    formats(), modes(), edges(), mipmaps();
}
