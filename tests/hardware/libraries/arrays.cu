// Makes the calls for arrays, textures and surfaces rightly and wrongly, and prints what came back.
#include <cstdio>
#include <cstring>
#include <initializer_list>

static void show(const char *what, cudaError_t returned) { printf("%s: %d, last %d\n", what, returned, cudaGetLastError()); }
#define TRY(...) show(#__VA_ARGS__, __VA_ARGS__)
#define SEE(...) printf("%s: %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define H2D cudaMemcpyHostToDevice
#define D2H cudaMemcpyDeviceToHost
#define D2D cudaMemcpyDeviceToDevice
#define FLOAT cudaChannelFormatKindFloat
#define SIGNED cudaChannelFormatKindSigned

static cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(), ints = cudaCreateChannelDesc<int>();
static cudaChannelFormatDesc bytes = cudaCreateChannelDesc<unsigned char>();
static int h[512], g[512], *d;

static cudaError_t made(size_t width, size_t height, size_t depth, unsigned flags = 0, cudaChannelFormatDesc format = floats)
{
    cudaArray_t array = nullptr;
    cudaError_t error = cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags);
    if (array) cudaFreeArray(array);
    return error;
}

static cudaError_t formatted(int x, int y, int z, int w, cudaChannelFormatKind kind)
{
    return made(4, 4, 0, 0, cudaCreateChannelDesc(x, y, z, w, kind));
}

static void allocation()
{
    cudaArray_t a, level;
    cudaMipmappedArray_t m;
    cudaChannelFormatDesc format;
    cudaExtent size;
    cudaPitchedPtr p;
    unsigned flags;
    TRY(made(4, 0, 0)); TRY(made(4, 4, 0)); TRY(made(4, 4, 4)); TRY(made(0, 0, 0)); TRY(made(0, 4, 0)); TRY(made(4, 0, 4));
    TRY(made(4, 0, 4, cudaArrayLayered)); TRY(made(4, 4, 0, cudaArrayLayered)); TRY(made(4, 4, 2049, cudaArrayLayered));
    TRY(made(4, 4, 6, cudaArrayCubemap)); TRY(made(4, 5, 6, cudaArrayCubemap)); TRY(made(4, 4, 12, cudaArrayCubemap));
    TRY(made(4, 4, 12, cudaArrayCubemap | cudaArrayLayered)); TRY(made(4, 4, 13, cudaArrayCubemap | cudaArrayLayered));
    TRY(made(4, 4, 0, cudaArrayTextureGather)); TRY(made(4, 4, 4, cudaArrayTextureGather)); TRY(made(4, 0, 0, cudaArrayTextureGather));
    TRY(made(4, 4, 0, 0x4000)); TRY(made(131072, 0, 0)); TRY(made(131073, 0, 0)); TRY(made(131072, 1, 0)); TRY(made(131073, 1, 0));
    TRY(made(1, 65536, 0)); TRY(made(1, 65537, 0)); TRY(made(16384, 1, 1)); TRY(made(16385, 1, 1)); TRY(made(1, 1, 16385));
    TRY(made(1, 1, 32769)); TRY(made(32769, 0, 1, cudaArrayLayered)); TRY(made(32769, 0, 0, cudaArraySurfaceLoadStore));
    TRY(formatted(32, 32, 32, 0, FLOAT)); TRY(formatted(8, 0, 0, 0, FLOAT)); TRY(formatted(16, 16, 0, 0, FLOAT));
    TRY(formatted(64, 0, 0, 0, FLOAT)); TRY(formatted(8, 16, 0, 0, SIGNED)); TRY(formatted(0, 0, 0, 0, SIGNED));
    TRY(formatted(8, 0, 8, 0, SIGNED)); TRY(formatted(32, 0, 0, 0, cudaChannelFormatKindNone));
    TRY(cudaMallocArray(nullptr, &floats, 4)); TRY(cudaMallocArray(&a, nullptr, 4)); TRY(cudaMallocArray(&a, &floats, 0));
    TRY(cudaMallocArray(&a, &floats, 4, 4, cudaArrayLayered)); TRY(cudaFreeArray(nullptr));
    TRY(cudaMallocArray(&a, &bytes, 9, 0, cudaArraySurfaceLoadStore));
    TRY(cudaArrayGetInfo(&format, &size, &flags, a));
    SEE(format.x); SEE(format.y); SEE(format.f); SEE(size.width); SEE(size.height); SEE(size.depth); SEE(flags);
    TRY(cudaGetChannelDesc(&format, a)); TRY(cudaGetChannelDesc(&format, nullptr)); TRY(cudaArrayGetInfo(&format, &size, &flags, nullptr));
    TRY(cudaFreeArray(a));
    TRY(cudaMallocMipmappedArray(&m, &floats, make_cudaExtent(9, 3, 0), 20));
    TRY(cudaGetMipmappedArrayLevel(&level, m, 2));
    TRY(cudaArrayGetInfo(&format, &size, &flags, level)); SEE(size.width); SEE(size.height); SEE(size.depth);
    TRY(cudaGetMipmappedArrayLevel(&level, m, 3)); TRY(cudaGetMipmappedArrayLevel(&level, m, 4));
    TRY(cudaFreeMipmappedArray(m)); TRY(cudaFreeMipmappedArray(nullptr));
    TRY(cudaMalloc3D(&p, make_cudaExtent(0, 3, 2))); SEE(p.ptr);
    TRY(cudaMalloc3D(&p, make_cudaExtent(20, 3, 2))); SEE(p.pitch); SEE(p.xsize); SEE(p.ysize);
    TRY(cudaMemset3D(p, 1, make_cudaExtent(20, 3, 2))); TRY(cudaMemset3DAsync(p, 2, make_cudaExtent(4, 2, 2)));
    TRY(cudaMemcpy2D(g, 20, p.ptr, p.pitch, 20, 6, D2H)); SEE(g[0]); SEE(g[1]); SEE(g[10]); SEE(g[15]); SEE(g[25]);
    TRY(cudaMemset3D(p, 1, make_cudaExtent(600, 3, 2))); TRY(cudaMemset3D(p, 1, make_cudaExtent(20, 4, 2)));
    TRY(cudaMemset3D(p, 1, make_cudaExtent(0, 3, 2)));
    TRY(cudaFree(p.ptr));
}

static long long digest(cudaArray_t array, size_t depth = 1)
{
    cudaMemcpy3DParms copy = {};
    copy.srcArray = array, copy.dstPtr = make_cudaPitchedPtr(g, 32, 8, 4), copy.extent = {8, 4, depth}, copy.kind = D2H;
    cudaMemcpy3D(&copy);
    long long sum = 0;
    for (size_t n = 0; n < 32 * depth; n++) sum += g[n] * (n + 1);
    return sum;
}

static void copies()
{
    cudaArray_t a, b, line, volume, narrow;
    cudaMallocArray(&a, &ints, 8, 4), cudaMallocArray(&b, &ints, 8, 4), cudaMallocArray(&line, &ints, 8);
    cudaMalloc3DArray(&volume, &ints, {8, 4, 3}), cudaMallocArray(&narrow, &bytes, 32, 4);
    TRY(cudaMemcpy2DToArray(a, 0, 0, h, 32, 32, 4, H2D)); SEE(digest(a));
    TRY(cudaMemcpy2DToArray(a, 8, 1, h + 100, 64, 12, 2, H2D)); SEE(digest(a));
    TRY(cudaMemcpy2DToArrayAsync(b, 0, 0, d, 40, 32, 4, D2D)); SEE(digest(b));
    TRY(cudaMemcpy2DToArray(a, 0, 0, h, 36, 36, 4, H2D)); TRY(cudaMemcpy2DToArray(a, 0, 1, h, 32, 32, 4, H2D));
    TRY(cudaMemcpy2DToArray(a, 4, 0, h, 32, 32, 4, H2D)); TRY(cudaMemcpy2DToArray(a, 0, 0, h, 8, 32, 4, H2D));
    TRY(cudaMemcpy2DToArray(line, 0, 0, h, 0, 32, 1, H2D)); TRY(cudaMemcpy2DToArray(line, 0, 0, h, 32, 32, 0, H2D));
    TRY(cudaMemcpy2DToArray(a, 0, 0, h, 32, 32, 4, D2H)); TRY(cudaMemcpy2DToArray(a, 0, 0, h, 32, 32, 4, cudaMemcpyHostToHost));
    TRY(cudaMemcpy2DToArray(a, 0, 0, h, 32, 32, 4, D2D)); TRY(cudaMemcpy2DToArray(nullptr, 0, 0, h, 32, 32, 4, H2D));
    TRY(cudaMemcpy2DToArray(line, 2, 0, h, 32, 4, 1, H2D)); TRY(cudaMemcpy2DToArray(line, 0, 0, h, 32, 6, 1, H2D));
    TRY(cudaMemcpy2DToArray(volume, 0, 0, h, 32, 32, 4, H2D));
    TRY(cudaMemcpy2DFromArray(g, 16, a, 8, 1, 12, 3, D2H)); SEE(g[0]); SEE(g[4]); SEE(g[10]);
    TRY(cudaMemcpy2DFromArrayAsync(g, 32, b, 0, 0, 32, 4, cudaMemcpyDefault)); SEE(g[31]);
    TRY(cudaMemcpy2DFromArray(g, 32, a, 0, 0, 32, 4, H2D)); TRY(cudaMemcpy2DFromArray(g, 32, a, 0, 0, 32, 5, D2H));
    TRY(cudaMemcpy2DArrayToArray(b, 4, 2, a, 8, 1, 16, 2)); SEE(digest(b));
    TRY(cudaMemcpy2DArrayToArray(b, 0, 0, a, 0, 0, 32, 4, H2D)); TRY(cudaMemcpy2DArrayToArray(narrow, 0, 0, a, 0, 0, 32, 4));
    TRY(cudaMemcpyToArray(a, 0, 0, h + 7, 128, H2D)); SEE(digest(a));
    TRY(cudaMemcpyToArrayAsync(a, 8, 1, h + 200, 68, H2D)); SEE(digest(a));
    TRY(cudaMemcpyToArray(line, 0, 0, h, 32, H2D)); TRY(cudaMemcpyToArray(a, 0, 0, h, 0, H2D));
    TRY(cudaMemcpyFromArray(g, a, 28, 0, 40, D2H)); SEE(g[0]); SEE(g[9]);
    TRY(cudaMemcpyArrayToArray(b, 4, 0, a, 8, 1, 60)); SEE(digest(b));
    TRY(cudaMemcpyToArray(b, 0, 0, h, 132, H2D));

    cudaMemcpy3DParms whole = {}, c;
    whole.srcPtr = make_cudaPitchedPtr(h, 32, 8, 4), whole.dstArray = volume, whole.extent = {8, 4, 3}, whole.kind = H2D;
    TRY(cudaMemcpy3D(&whole)); SEE(digest(volume, 3));
#define VARY(...) c = whole, __VA_ARGS__, show(#__VA_ARGS__, cudaMemcpy3DAsync(&c))
    VARY(c.srcPos = {8, 1, 2}, c.dstPos = {3, 2, 1}, c.extent = {4, 2, 2}); SEE(digest(volume, 3));
    VARY(c.srcPos = {4, 1, 2}, c.dstPos = {3, 2, 1}, c.extent = {4, 2, 2}); SEE(digest(volume, 3));
    VARY(c.srcPos = {0, 1, 2}, c.dstPos = {3, 2, 1}, c.extent = {4, 2, 2}); SEE(digest(volume, 3));
    VARY(c.srcPos = {4, 0, 0}, c.extent = {2, 1, 1}); SEE(digest(volume, 3));
    VARY(c.srcPtr = {}, c.srcArray = volume, c.dstArray = nullptr, c.dstPtr = make_cudaPitchedPtr(g, 32, 8, 4), c.dstPos = {4, 0, 0}, c.extent = {2, 2, 1}, c.kind = D2H);
    cudaDeviceSynchronize(); SEE(g[1]); SEE(g[4]);
    VARY(c.dstArray = nullptr, c.dstPtr = make_cudaPitchedPtr(d, 32, 8, 4), c.dstPos = {8, 1, 2}, c.extent = {12, 2, 2});
    cudaMemcpy(g, d, sizeof g, D2H); SEE(g[74]); SEE(g[116]);
    VARY(c.srcPtr = {}, c.srcArray = a, c.srcPos = {1, 1, 0}, c.dstPos = {0, 0, 2}, c.extent = {5, 3, 1}, c.kind = D2D); SEE(digest(volume, 3));
    VARY(c.extent.width = 32); VARY(c.extent.depth = 4); VARY(c.extent.depth = 0); VARY(c.dstPos.y = 1); VARY(c.srcPtr.pitch = 8);
    VARY(c.srcPtr.ysize = 3); VARY(c.srcPtr.ysize = 0); VARY(c.srcPtr.ysize = 0, c.extent.depth = 1); VARY(c.srcPtr.xsize = 0);
    VARY(c.srcPos.x = 4); VARY(c.srcPos.y = 1); VARY(c.srcPtr.pitch = 0, c.extent = {8, 1, 1});
    VARY(c.srcArray = a); VARY(c.dstArray = nullptr); VARY(c.kind = D2H); VARY(c.kind = cudaMemcpyHostToHost); VARY(c.kind = D2D);
    VARY(c.srcPtr = {}, c.srcArray = narrow, c.extent = {8, 4, 1}, c.kind = D2D);
    VARY(c.dstArray = nullptr, c.dstPtr = make_cudaPitchedPtr(d, 32, 8, 4), c.extent.width = 36);
    VARY(c.dstArray = nullptr, c.dstPtr = make_cudaPitchedPtr(d, 32, 8, 2), c.extent.width = 32);
    for (cudaArray_t each : {a, b, line, volume, narrow}) cudaFreeArray(each);
}

static void objects()
{
    cudaArray_t plain, writable, whole_numbers, small_numbers;
    cudaMallocArray(&plain, &floats, 8, 4), cudaMallocArray(&writable, &floats, 8, 4, cudaArraySurfaceLoadStore);
    cudaMallocArray(&whole_numbers, &ints, 8, 4), cudaMallocArray(&small_numbers, &bytes, 8, 4);
    cudaResourceDesc array = {}, linear = {}, pitched = {}, r, back;
    array.res.array.array = plain;
    linear.resType = cudaResourceTypeLinear, linear.res.linear = {d, floats, 2048};
    pitched.resType = cudaResourceTypePitch2D, pitched.res.pitch2D = {d, floats, 8, 4, 512};
    cudaTextureDesc how, told;
    cudaTextureObject_t t;
    cudaSurfaceObject_t s;
#define BIND(base, ...) r = base, how = {}, t = 0, __VA_ARGS__, show(#base ", " #__VA_ARGS__, cudaCreateTextureObject(&t, &r, &how, nullptr)), t && cudaDestroyTextureObject(t)
#define BLEND how.filterMode = cudaFilterModeLinear
#define SCALE how.readMode = cudaReadModeNormalizedFloat
    cudaArray_t scaled, halves;
    cudaChannelFormatDesc unit = cudaCreateChannelDesc<cudaChannelFormatKindUnsignedNormalized8X4>(), half = cudaCreateChannelDescHalf();
    TRY(cudaMallocArray(&scaled, &unit, 8, 4)); TRY(cudaMallocArray(&halves, &half, 8, 4));
    BIND(array, r.res.array.array = scaled); BIND(array, r.res.array.array = scaled, BLEND); BIND(array, r.res.array.array = scaled, SCALE, BLEND);
    BIND(array, r.res.array.array = halves, SCALE);
    cudaFreeArray(scaled), cudaFreeArray(halves);
    BIND(array, 0); BIND(array, SCALE); BIND(array, r.res.array.array = nullptr); BIND(array, r.resType = (cudaResourceType)7);
    BIND(array, r.res.array.array = whole_numbers, BLEND); BIND(array, r.res.array.array = whole_numbers, SCALE);
    BIND(array, r.res.array.array = small_numbers, BLEND); BIND(array, r.res.array.array = small_numbers, BLEND, SCALE);
    BIND(array, r.res.array.array = whole_numbers, how.mipmapFilterMode = cudaFilterModeLinear);
    BIND(array, how.addressMode[2] = (cudaTextureAddressMode)9); BIND(array, how.filterMode = (cudaTextureFilterMode)9);
    BIND(array, how.readMode = (cudaTextureReadMode)9); BIND(array, how.sRGB = 1); BIND(array, how.maxAnisotropy = 99); BIND(array, r.flags = 1);
    BIND(linear, 0); BIND(linear, BLEND); BIND(linear, how.normalizedCoords = 1); BIND(linear, r.res.linear.devPtr = nullptr);
    BIND(linear, r.res.linear.devPtr = d + 1, r.res.linear.sizeInBytes = 64); BIND(linear, r.res.linear.devPtr = d + 8, r.res.linear.sizeInBytes = 64);
    BIND(linear, r.res.linear.devPtr = d + 128, r.res.linear.sizeInBytes = 64); BIND(linear, r.res.linear.devPtr = h);
    BIND(linear, r.res.linear.sizeInBytes = 0); BIND(linear, r.res.linear.sizeInBytes = 6); BIND(linear, r.res.linear.sizeInBytes = 4096);
    BIND(linear, r.res.linear.sizeInBytes = 1ull << 34); BIND(linear, r.res.linear.desc = {}); BIND(linear, r.res.linear.desc = ints, BLEND);
    BIND(pitched, 0); BIND(pitched, BLEND); BIND(pitched, r.res.pitch2D.pitchInBytes = 32); BIND(pitched, r.res.pitch2D.pitchInBytes = 36);
    BIND(pitched, r.res.pitch2D.width = 129); BIND(pitched, r.res.pitch2D.height = 0); BIND(pitched, r.res.pitch2D.width = 0);
    BIND(pitched, r.res.pitch2D.height = 8); BIND(pitched, r.res.pitch2D.devPtr = d + 8, r.res.pitch2D.height = 2);
    how = {}, how.addressMode[1] = cudaAddressModeMirror, how.normalizedCoords = 1, BLEND;
    TRY(cudaCreateTextureObject(nullptr, &array, &how, nullptr)); TRY(cudaCreateTextureObject(&t, nullptr, &how, nullptr));
    TRY(cudaCreateTextureObject(&t, &pitched, &how, nullptr));
    TRY(cudaGetTextureObjectResourceDesc(&back, t)); SEE(back.resType); SEE(back.res.pitch2D.devPtr == d); SEE(back.res.pitch2D.height);
    TRY(cudaGetTextureObjectTextureDesc(&told, t)); SEE(told.addressMode[1]); SEE(told.filterMode); SEE(told.normalizedCoords);
    TRY(cudaDestroyTextureObject(t)); TRY(cudaDestroyTextureObject(0));
    TRY(cudaCreateSurfaceObject(&s, &linear));
    TRY(cudaCreateSurfaceObject(&s, &array));
    array.res.array.array = writable;
    TRY(cudaCreateSurfaceObject(&s, &array));
    TRY(cudaGetSurfaceObjectResourceDesc(&back, s)); SEE(back.res.array.array == writable);
    TRY(cudaDestroySurfaceObject(s)); TRY(cudaDestroySurfaceObject(0));
    TRY(cudaCreateTextureObject(&t, &array, &how, nullptr));
    for (cudaArray_t each : {plain, writable, whole_numbers, small_numbers}) cudaFreeArray(each);
    TRY(cudaDestroyTextureObject(t)); TRY(cudaDestroyTextureObject(t)); TRY(cudaDestroySurfaceObject(s));
}

int main()
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (int n = 0; n < 512; n++) h[n] = n * 7 + 1;
    cudaMalloc(&d, sizeof h), cudaMemcpy(d, h, sizeof h, H2D);
    allocation(), copies(), objects();
    cudaFree(d);
}
