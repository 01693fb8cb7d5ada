#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

struct Filter { float at[SIDE][SIDE]; };
__constant__ Filter the_filter;

template <typename T>
struct View {
    T *data;
    int w, h;
    __device__ bool has(int2 p) const { return p.x >= 0 && p.y >= 0 && p.x < w && p.y < h; }
    __device__ T &operator[](int2 p) const { return data[p.y * w + p.x]; }
};

__global__ void stencil(View<const float> from, View<float> to)
{
    const int2 centre = make_int2(blockIdx.x * blockDim.x + threadIdx.x,
                                  blockIdx.y * blockDim.y + threadIdx.y);
    if (not to.has(centre)) return;

    float sum{};
    int2 p{0, centre.y - RADIUS};
    for (const auto &filter_row : the_filter.at) {
        p.x = centre.x - RADIUS;
        for (const float weight : filter_row) {
            if (from.has(p)) sum += weight * from[p];
            ++p.x;
        }
        ++p.y;
    }
    to[centre] = sum;
}

void convolve(const float *image, const float *filter, float *out, int width, int height)
{
    static_assert(sizeof(Filter) == SIDE * SIDE * sizeof(float), "no padding expected");
    cudaMemcpyToSymbol(the_filter, filter, sizeof(Filter));

    const auto cover = [](int extent, unsigned step) { return (extent + step - 1) / step; };
    const dim3 block{32, 8};
    const dim3 grid{cover(width, block.x), cover(height, block.y)};
    stencil<<<grid, block>>>({image, width, height}, {out, width, height});
}
