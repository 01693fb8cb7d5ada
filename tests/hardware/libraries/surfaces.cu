// Reads and writes surfaces of each shape and width, inside and outside. A line has a case's name and its bytes.
#include <cstdio>
#include <vector>

enum Form { LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES };
static const char *FORMS[] = {"line", "plane", "volume", "lines", "planes", "cube", "cubes"};
constexpr int COUNT = 24;

template <class T, cudaSurfaceBoundaryMode MODE> __global__ void touch(cudaSurfaceObject_t s, Form form, int4 *at, T *data)
{
    for (int n = 0; n < COUNT; n++) {
        int x = at[n].x, y = at[n].y, z = at[n].z;
        T &v = data[n];
        if (at[n].w) switch (form) {
            case LINE: surf1Dwrite(v, s, x, MODE); break;
            case PLANE: surf2Dwrite(v, s, x, y, MODE); break;
            case VOLUME: surf3Dwrite(v, s, x, y, z, MODE); break;
            case LINES: surf1DLayeredwrite(v, s, x, z, MODE); break;
            case PLANES: surf2DLayeredwrite(v, s, x, y, z, MODE); break;
            case CUBE: surfCubemapwrite(v, s, x, y, z, MODE); break;
            case CUBES: surfCubemapLayeredwrite(v, s, x, y, z, MODE); break;
        } else switch (form) {
            case LINE: v = surf1Dread<T>(s, x, MODE); break;
            case PLANE: v = surf2Dread<T>(s, x, y, MODE); break;
            case VOLUME: v = surf3Dread<T>(s, x, y, z, MODE); break;
            case LINES: v = surf1DLayeredread<T>(s, x, z, MODE); break;
            case PLANES: v = surf2DLayeredread<T>(s, x, y, z, MODE); break;
            case CUBE: v = surfCubemapread<T>(s, x, y, z, MODE); break;
            case CUBES: v = surfCubemapLayeredread<T>(s, x, y, z, MODE); break;
        }
    }
}

static unsigned state;
static int below(int most) { return ((state = state * 1664525 + 1013904223) >> 12) % most; }
static void show(const std::vector<unsigned char> &bytes)
{
    printf(" ");
    for (unsigned char each : bytes) printf("%02x", each);
}

template <class T, cudaSurfaceBoundaryMode MODE> void run(const char *type, Form form, cudaChannelFormatDesc format)
{
    const cudaExtent sizes[] = {{5, 0, 0}, {6, 3, 0}, {5, 3, 2}, {5, 0, 3}, {5, 3, 2}, {2, 2, 6}, {2, 2, 12}};
    const unsigned layered = cudaArrayLayered, cube = cudaArrayCubemap, flags[] = {0, 0, 0, layered, layered, cube, cube | layered};
    cudaExtent size = sizes[form];
    cudaResourceDesc where = {};
    cudaMalloc3DArray(&where.res.array.array, &format, size, flags[form] | cudaArraySurfaceLoadStore);
    size.height += !size.height, size.depth += !size.depth;
    int element = (format.x + format.y + format.z + format.w) / 8, row = size.width * element, stray = MODE != cudaBoundaryModeTrap;
    std::vector<unsigned char> texels(row * size.height * size.depth), values(COUNT * sizeof(T));
    std::vector<int4> places(COUNT);
    state = 1;
    for (auto &each : texels) each = below(256);
    for (auto &each : values) each = below(256);
    for (int n = 0; n < COUNT; n++) {
        auto along = [&](int extent, int axis) { return stray && n % 4 == axis ? below(extent + 6) - 3 : below(extent); };
        places[n] = {along(row / sizeof(T), 0) * (int)sizeof(T), along(size.height, 1), along(size.depth, 2), n >= COUNT / 2};
    }
    cudaMemcpy3DParms up = {}, down = {};
    up.srcPtr = down.dstPtr = make_cudaPitchedPtr(texels.data(), row, size.width, size.height);
    up.dstArray = down.srcArray = where.res.array.array;
    up.extent = down.extent = size, up.kind = down.kind = cudaMemcpyDefault;
    cudaMemcpy3D(&up);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &where);
    int4 *at;
    T *data;
    cudaMalloc(&at, COUNT * sizeof *at), cudaMalloc(&data, values.size());
    cudaMemcpy(at, places.data(), COUNT * sizeof *at, cudaMemcpyHostToDevice);
    cudaMemcpy(data, values.data(), values.size(), cudaMemcpyHostToDevice);
    touch<T, MODE><<<1, 1>>>(surface, form, at, data);
    cudaMemcpy(values.data(), data, values.size(), cudaMemcpyDeviceToHost);
    cudaMemcpy3D(&down);
    printf("%s %s of %d %s: %d", FORMS[form], type, element, MODE == cudaBoundaryModeZero ? "zero" : stray ? "clamp" : "trap", cudaGetLastError());
    show(values), show(texels), printf("\n");
    cudaDestroySurfaceObject(surface), cudaFreeArray(where.res.array.array), cudaFree(at), cudaFree(data);
}

template <class T> void run_modes(const char *type, Form form, cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
{
    run<T, cudaBoundaryModeTrap>(type, form, format);
    run<T, cudaBoundaryModeClamp>(type, form, format);
    run<T, cudaBoundaryModeZero>(type, form, format);
}

int main()
{
    for (Form form : {LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES}) run_modes<float>("float", form);
    run_modes<signed char>("char", PLANE), run_modes<uchar4>("uchar4", PLANE), run_modes<short2>("short2", VOLUME);
    run_modes<float4>("float4", PLANE), run_modes<long long>("long", PLANE, cudaCreateChannelDesc<int2>());
    // The access need not be as wide as an element.
    run_modes<signed char>("char", PLANE, cudaCreateChannelDesc<float>());
    run_modes<float>("float", PLANE, cudaCreateChannelDesc<float4>());
    run_modes<float>("float", PLANE, cudaCreateChannelDesc<short>());
}
