//! verdict: passed
//! why: grid-stride loops check each axis by themselves
#define ALONG(axis, size) for (int axis = blockIdx.axis * blockDim.axis + threadIdx.axis; axis < size; axis += gridDim.axis * blockDim.axis)

__global__ void matrix_add(const float* a, const float* b, float* c, int width, int height, int depth) {
  ALONG(z, depth) ALONG(y, height) ALONG(x, width) {
    const int at = x + width * (y + height * z);
    c[at] = b[at] + a[at];
  }
}
