// Bodies for test_libraries.py, after what they share. Each is headed by its name, its first finding and words of that.
#include <cublas_v2.h>
#include <curand.h>
typedef unsigned long long Object;
const float one = 1, two = 2, zero = 0;
__global__ void from_plane(Object t, float *out) { out[threadIdx.x] = 2 * tex2D<float>(t, threadIdx.x % 20, threadIdx.x / 20); }
__global__ void from_flat(Object t, float *out) { out[threadIdx.x] = 2 * tex1Dfetch<float>(t, threadIdx.x); }
__global__ void as_int(Object t, float *out) { out[threadIdx.x] = tex2D<int>(t, 0, 0); }
__global__ void neighbours(Object t, float *x)
{
    x[threadIdx.x] = 1;
    __syncthreads();
    x[threadIdx.x + 150] = tex1Dfetch<float>(t, 149 - threadIdx.x);
}
__global__ void paint(Object s, const float *in, int step, int rows, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)
{
    surf2Dwrite(2 * in[threadIdx.x % 300], s, threadIdx.x % 20 * step, threadIdx.x / 20 % rows, mode);
}
cudaArray_t plane(const float *a, int rows = 15)
{
    cudaArray_t image;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&image, &format, 20, 15, cudaArraySurfaceLoadStore);
    if (a) cudaMemcpy2DToArray(image, 0, 0, a, 80, 80, rows, H2D);
    return image;
}
Object object(cudaArray_t array, float *flat = nullptr, bool is_surface = false, size_t size = 1200)
{
    cudaResourceDesc where = {};
    cudaTextureDesc how = {};
    Object made = 0;
    if (flat) where.resType = cudaResourceTypeLinear, where.res.linear = {flat, cudaCreateChannelDesc<float>(), size};
    else where.res.array.array = array;
    is_surface ? cudaCreateSurfaceObject(&made, &where) : cudaCreateTextureObject(&made, &where, &how, nullptr);
    return made;
}
void take(float *c, cudaArray_t image) { cudaMemcpy2DFromArray(c, 80, image, 0, 0, 80, 15, D2H); cudaFreeArray(image); }
float *fresh(int n) { float *room; cudaMalloc(&room, BYTES); return room; }
cublasHandle_t blas() { cublasHandle_t h; cublasCreate(&h); return h; }
cudaStream_t apart() { cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); return s; }
curandGenerator_t dice() { curandGenerator_t g; curandCreateGenerator(&g, CURAND_RNG_PSEUDO_PHILOX4_32_10); return g; }
#define TWICE(h, from, beta, to, rows, ld) cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, rows, 1, 1, &one, from, ld, factor, 1, &beta, to, ld)
#define GEMM float *x = upload(a, n), *y = fresh(n), *factor = upload(&two, 1);
#define DONE download(c, y, n), cudaFree(x), cudaFree(factor);

//! a texture | none |
auto p = plane(a); float *d = fresh(n); from_plane<<<1, n>>>(object(p), d); download(c, d, n); cudaFreeArray(p);

//! a texture over its own output | none |
float *d = upload(a, n); from_flat<<<1, n>>>(object(0, d), d); download(c, d, n);

//! a surface, with threads to spare | none |
auto p = plane(0); float *d = upload(a, n);
paint<<<1, 400>>>(object(p, 0, true), d, 4, 20, cudaBoundaryModeZero); take(c, p); cudaFree(d);

//! cuBLAS alone | none |
GEMM TWICE(blas(), x, zero, y, n, n); DONE

//! a warm-up on garbage | none |
GEMM TWICE(blas(), y, zero, x, 1, 1); cudaMemcpy(x, a, 4, H2D); TWICE(blas(), x, zero, y, n, n); DONE

//! garbage that goes unused | none |
float *x = fresh(2 * n); cudaMemcpy(x, a, BYTES, H2D); cublasSscal(blas(), 2 * n, &two, x, 1); download(c, x, n);

//! alternate elements in two streams | none |
float *x = upload(a, n); cublasHandle_t h = blas(); cudaDeviceSynchronize();
for (int first : {0, 1}) cublasSetStream(h, apart()), cublasSscal(h, n / 2, &two, x + first, 2);
cublasDestroy(h); download(c, x, n);

//! managed and pinned operands | none |
float *m, *p; cudaMallocManaged(&m, BYTES); cudaMallocHost(&p, BYTES); memcpy(m, a, BYTES); memcpy(p, a, BYTES);
cublasSaxpy(blas(), n, &one, p, 1, m, 1); cublasScopy(blas(), n, m, 1, p, 1); cudaDeviceSynchronize();
memcpy(c, p, 600); memcpy(c + 150, m + 150, 600); cudaFree(m); cudaFreeHost(p);

//! cuRAND in its dynamic order | none |
auto g = dice(); float *d = fresh(n); curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_DYNAMIC); curandGenerateUniform(g, d, n);
download(c, d, n); if (c[0] > 0 && c[0] <= 1) right(a, c, n);

//! an array half filled | uninitialized-read | `image[14][0]`
auto p = plane(a, 14); float *d = fresh(n); from_plane<<<1, n>>>(object(p), d); download(c, d, n);

//! a fetch of another type | api-error | as `int`, but it holds `float`
as_int<<<1, n>>>(object(plane(a)), fresh(n));

//! an index into an array | api-error | it needs `tex2D`
from_flat<<<1, n>>>(object(plane(a)), fresh(n));

//! an array freed early | api-error | array is freed
auto p = plane(a); Object t = object(p); cudaFreeArray(p); from_plane<<<1, n>>>(t, fresh(n));

//! a texture larger than its memory | out-of-bounds | `room`
float *d = fresh(100); cudaMemset(d, 0, 400); from_flat<<<1, n>>>(object(0, d), fresh(n));

//! a fetch of what the launch wrote | data-race | read-only cache
float *d = upload(a, n); neighbours<<<1, 150>>>(object(0, d), d); download(c, d, n);

//! x in elements | misaligned-access | counts bytes
paint<<<1, n>>>(object(plane(0), 0, true), upload(a, n), 1, 15);

//! a row past a surface | out-of-bounds | (0, 15), but the surface is 80 bytes by 15
paint<<<1, 320>>>(object(plane(0), 0, true), upload(a, n), 4, 16);

//! two threads to a texel | data-race | `image[0][0]`
auto p = plane(a); paint<<<1, n>>>(object(p, 0, true), upload(a, n), 4, 14); take(c, p);

//! a surface written beside a fetch | stream-race | `image`
auto p = plane(a); float *d = fresh(n), *in = upload(a, n); cudaDeviceSynchronize();
from_plane<<<1, n, 0, apart()>>>(object(p), d);
paint<<<1, n, 0, apart()>>>(object(p, 0, true), in, 4, 15); // here
cudaDeviceSynchronize(); download(c, d, n);

//! a copy past an array | api-error | 16 rows
cudaMemcpy2DToArray(plane(0), 0, 0, a, 80, 80, 16, H2D); // here

//! an array never freed | memory-leak | `cudaFreeArray`
plane(a); right(a, c, n);

//! beta on an unwritten C | uninitialized-read | Unless `beta` is 0
GEMM TWICE(blas(), x, one, y, n, n); DONE // here

//! gaps left by a step | output-not-written | 150 of the 300
GEMM cublasSscal(blas(), n, &two, x, 1); cublasScopy(blas(), n / 2, x, 2, y, 2); DONE

//! a dot of garbage | uninitialized-read | `cublasSdot` reads `room`
GEMM right(a, c, n); float r; cublasSdot(blas(), n, x, 1, y, 1, &r); // here
c[0] += r > 0;

//! too many rows | out-of-bounds | `cublasSgemm` reads outside
GEMM TWICE(blas(), x, zero, y, n + 1, n + 1); // here

//! a short leading dimension | api-error | `lda` is too small
GEMM TWICE(blas(), x, zero, y, n, 1); DONE // here

//! a host matrix | host-pointer-on-device | reads `A`
GEMM TWICE(blas(), a, zero, y, n, n); // here

//! a freed matrix | out-of-bounds | after it is freed
GEMM cudaFree(x); TWICE(blas(), x, zero, y, n, n); // here

//! a product in place | data-race | its own input
GEMM TWICE(blas(), x, zero, x, n, n); download(c, x, n); // here

//! a step of 0 for an output | data-race | its own output
GEMM cublasSaxpy(blas(), n, &one, x, 1, x, 0); download(c, x, n); // here

//! no handle | api-error | CUBLAS_STATUS_NOT_INITIALIZED
GEMM TWICE(nullptr, x, zero, y, n, n); DONE // here

//! cuBLAS in a stream apart | stream-race | `cublasSgemm`
GEMM cublasHandle_t h = blas(); cudaDeviceSynchronize(); cublasSetStream(h, apart()); TWICE(h, x, zero, y, n, n); DONE

//! the answer from the host | computed-on-host |
GEMM TWICE(blas(), x, zero, y, n, n); DONE for (int i = 0; i < n; i++) c[i] = 2 * a[i];

//! random bytes for numbers | out-of-bounds | not bytes
curandGenerateUniform(dice(), fresh(n), BYTES); // here

//! random numbers for the host | host-pointer-on-device | `outputPtr`
curandGenerateUniform(dice(), c, n); // here

//! dimensions for Philox | api-error | CURAND_STATUS_TYPE_ERROR
curandSetQuasiRandomGeneratorDimensions(dice(), 2); right(a, c, n); // here

//! cuRAND in a stream apart | stream-race | `curandGenerateUniform`
auto g = dice(); float *d = fresh(n); curandSetStream(g, apart()); curandGenerateUniform(g, d, n);
cudaMemcpy(d, a, BYTES, H2D); // here
twice<<<2, 256>>>(d, d, n); download(c, d, n);

//! resource views | unsupported |
cudaResourceDesc r = {}; cudaTextureDesc how = {}; cudaResourceViewDesc view = {}; Object t;
cudaCreateTextureObject(&t, &r, &how, &view); // here

//! curandCreatePoissonDistribution | unsupported |
curandDiscreteDistribution_t p; curandCreatePoissonDistribution(3, &p); // here
