// The calls of cuBLAS that Warpgrade runs. `calls/cublas/` answers them.
#pragma once
#define CUBLAS_API_H_
#define CUBLAS_V2_H_
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 1
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 130100

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#include <library_types.h>
#include <stdint.h>

#define WARPGRADE_STATUSES(EACH)                                                                            \
    EACH(SUCCESS, 0, "success")                                                                             \
    EACH(NOT_INITIALIZED, 1, "the library was not initialized")                                             \
    EACH(ALLOC_FAILED, 3, "the resource allocation failed")                                                 \
    EACH(INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function")                  \
    EACH(ARCH_MISMATCH, 8, "the function requires an architectural feature absent from the device")         \
    EACH(MAPPING_ERROR, 11, "an access to GPU memory space failed")                                         \
    EACH(EXECUTION_FAILED, 13, "the function failed to launch on the GPU")                                  \
    EACH(INTERNAL_ERROR, 14, "an internal operation failed")                                                \
    EACH(NOT_SUPPORTED, 15, "the requested functionality is not supported")                                 \
    EACH(LICENSE_ERROR, 16, "the license check failed")
#define WARPGRADE_VALUE(name, value, text) CUBLAS_STATUS_##name = value,
#define WARPGRADE_NAME(name, value, text) if (status == value) return "CUBLAS_STATUS_" #name;
#define WARPGRADE_TEXT(name, value, text) if (status == value) return text;

typedef enum { WARPGRADE_STATUSES(WARPGRADE_VALUE) } cublasStatus_t;
static inline const char *cublasGetStatusName(cublasStatus_t status) { WARPGRADE_STATUSES(WARPGRADE_NAME) return "unrecognized status"; }
static inline const char *cublasGetStatusString(cublasStatus_t status) { WARPGRADE_STATUSES(WARPGRADE_TEXT) return "unrecognized status"; }

typedef struct cublasContext *cublasHandle_t;
typedef cudaDataType cublasDataType_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2, CUBLAS_OP_CONJG } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;
typedef enum {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_FP32_EMULATED_BF16X9_MATH, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;
typedef enum {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED_16BFX9,
} cublasComputeType_t;

#define WARPGRADE_EIGHT(end, a, b, c, d, e, f, g, h)                                                            \
    CUBLAS_GEMM_ALGO##a##end, CUBLAS_GEMM_ALGO##b##end, CUBLAS_GEMM_ALGO##c##end, CUBLAS_GEMM_ALGO##d##end,     \
    CUBLAS_GEMM_ALGO##e##end, CUBLAS_GEMM_ALGO##f##end, CUBLAS_GEMM_ALGO##g##end, CUBLAS_GEMM_ALGO##h##end
#define WARPGRADE_SIXTEEN(end) WARPGRADE_EIGHT(end, 0, 1, 2, 3, 4, 5, 6, 7), WARPGRADE_EIGHT(end, 8, 9, 10, 11, 12, 13, 14, 15)
typedef enum {
    CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, WARPGRADE_SIXTEEN(), WARPGRADE_EIGHT(, 16, 17, 18, 19, 20, 21, 22, 23),
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, WARPGRADE_SIXTEEN(_TENSOR_OP),
    CUBLAS_GEMM_AUTOTUNE = 999,
} cublasGemmAlgo_t;

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2
#define cublasIsamax cublasIsamax_v2
#define cublasIdamax cublasIdamax_v2
#define cublasIsamin cublasIsamin_v2
#define cublasIdamin cublasIdamin_v2
#define cublasSaxpy cublasSaxpy_v2
#define cublasDaxpy cublasDaxpy_v2
#define cublasSscal cublasSscal_v2
#define cublasDscal cublasDscal_v2
#define cublasScopy cublasScopy_v2
#define cublasDcopy cublasDcopy_v2
#define cublasSswap cublasSswap_v2
#define cublasDswap cublasDswap_v2
#define cublasSrot cublasSrot_v2
#define cublasDrot cublasDrot_v2
#define cublasSdot cublasSdot_v2
#define cublasDdot cublasDdot_v2
#define cublasSnrm2 cublasSnrm2_v2
#define cublasDnrm2 cublasDnrm2_v2
#define cublasSasum cublasSasum_v2
#define cublasDasum cublasDasum_v2
#define cublasSgemv cublasSgemv_v2
#define cublasDgemv cublasDgemv_v2
#define cublasSsymv cublasSsymv_v2
#define cublasDsymv cublasDsymv_v2
#define cublasSger cublasSger_v2
#define cublasDger cublasDger_v2
#define cublasSsymm cublasSsymm_v2
#define cublasDsymm cublasDsymm_v2
#define cublasSsyrk cublasSsyrk_v2
#define cublasDsyrk cublasDsyrk_v2
#define cublasStrsm cublasStrsm_v2
#define cublasDtrsm cublasDtrsm_v2
#define cublasSgemm cublasSgemm_v2
#define cublasDgemm cublasDgemm_v2

#define WARPGRADE_CALL(name, ...) cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__);
#define WARPGRADE_SHAPE cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define WARPGRADE_GEMM(P, T, plain)                                                                                      \
    WARPGRADE_CALL(plain, WARPGRADE_SHAPE, const T *alpha, const T *A, int lda, const T *B, int ldb, const T *beta,      \
                   T *C, int ldc)                                                                                        \
    WARPGRADE_CALL(P##gemmBatched, WARPGRADE_SHAPE, const T *alpha, const T *const A[], int lda, const T *const B[],     \
                   int ldb, const T *beta, T *const C[], int ldc, int batchCount)                                        \
    WARPGRADE_CALL(P##gemmStridedBatched, WARPGRADE_SHAPE, const T *alpha, const T *A, int lda, long long strideA,       \
                   const T *B, int ldb, long long strideB, const T *beta, T *C, int ldc, long long strideC, int batchCount)
#define WARPGRADE_REAL(P, p, T)                                                                                          \
    WARPGRADE_CALL(P##axpy_v2, int n, const T *alpha, const T *x, int incx, T *y, int incy)                              \
    WARPGRADE_CALL(P##scal_v2, int n, const T *alpha, T *x, int incx)                                                    \
    WARPGRADE_CALL(P##copy_v2, int n, const T *x, int incx, T *y, int incy)                                              \
    WARPGRADE_CALL(P##swap_v2, int n, T *x, int incx, T *y, int incy)                                                    \
    WARPGRADE_CALL(P##rot_v2, int n, T *x, int incx, T *y, int incy, const T *c, const T *s)                             \
    WARPGRADE_CALL(P##dot_v2, int n, const T *x, int incx, const T *y, int incy, T *result)                              \
    WARPGRADE_CALL(P##nrm2_v2, int n, const T *x, int incx, T *result)                                                   \
    WARPGRADE_CALL(P##asum_v2, int n, const T *x, int incx, T *result)                                                   \
    WARPGRADE_CALL(I##p##amax_v2, int n, const T *x, int incx, int *result)                                              \
    WARPGRADE_CALL(I##p##amin_v2, int n, const T *x, int incx, int *result)                                              \
    WARPGRADE_CALL(P##gemv_v2, cublasOperation_t trans, int m, int n, const T *alpha, const T *A, int lda, const T *x,   \
                   int incx, const T *beta, T *y, int incy)                                                              \
    WARPGRADE_CALL(P##symv_v2, cublasFillMode_t uplo, int n, const T *alpha, const T *A, int lda, const T *x, int incx,  \
                   const T *beta, T *y, int incy)                                                                        \
    WARPGRADE_CALL(P##ger_v2, int m, int n, const T *alpha, const T *x, int incx, const T *y, int incy, T *A, int lda)   \
    WARPGRADE_CALL(P##symm_v2, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n, const T *alpha, const T *A,   \
                   int lda, const T *B, int ldb, const T *beta, T *C, int ldc)                                           \
    WARPGRADE_CALL(P##syrk_v2, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const T *alpha, const T *A, \
                   int lda, const T *beta, T *C, int ldc)                                                                \
    WARPGRADE_CALL(P##trsm_v2, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,                    \
                   cublasDiagType_t diag, int m, int n, const T *alpha, const T *A, int lda, T *B, int ldb)              \
    WARPGRADE_CALL(P##geam, cublasOperation_t transa, cublasOperation_t transb, int m, int n, const T *alpha,            \
                   const T *A, int lda, const T *beta, const T *B, int ldb, T *C, int ldc)                               \
    WARPGRADE_CALL(P##dgmm, cublasSideMode_t mode, int m, int n, const T *A, int lda, const T *x, int incx, T *C, int ldc) \
    WARPGRADE_CALL(P##getrfBatched, int n, T *const A[], int lda, int *pivots, int *info, int batchSize)                 \
    WARPGRADE_GEMM(P, T, P##gemm_v2)
#define WARPGRADE_COPIES(way)                                                                                            \
    cublasStatus_t cublas##way##Vector(int n, int elemSize, const void *x, int incx, void *y, int incy);                 \
    cublasStatus_t cublas##way##VectorAsync(int n, int elemSize, const void *x, int incx, void *y, int incy, cudaStream_t); \
    cublasStatus_t cublas##way##Matrix(int rows, int cols, int elemSize, const void *A, int lda, void *B, int ldb);      \
    cublasStatus_t cublas##way##MatrixAsync(int rows, int cols, int elemSize, const void *A, int lda, void *B, int ldb, cudaStream_t);
#define WARPGRADE_SETTING(name, T) WARPGRADE_CALL(Set##name, T value) WARPGRADE_CALL(Get##name, T *value)

#ifdef __cplusplus
extern "C" {
WARPGRADE_GEMM(H, __half, Hgemm)
#endif
cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
WARPGRADE_CALL(GetVersion_v2, int *version)
WARPGRADE_CALL(SetWorkspace_v2, void *workspace, size_t bytes)
WARPGRADE_SETTING(Stream_v2, cudaStream_t)
WARPGRADE_SETTING(PointerMode_v2, cublasPointerMode_t)
WARPGRADE_SETTING(MathMode, cublasMath_t)
WARPGRADE_SETTING(AtomicsMode, cublasAtomicsMode_t)
WARPGRADE_COPIES(Set)
WARPGRADE_COPIES(Get)
WARPGRADE_REAL(S, s, float)
WARPGRADE_REAL(D, d, double)
// The type of the computation is a `cublasComputeType_t`, or in older programs a `cudaDataType`.
WARPGRADE_CALL(GemmEx, WARPGRADE_SHAPE, const void *alpha, const void *A, cudaDataType Atype, int lda,
               const void *B, cudaDataType Btype, int ldb, const void *beta, void *C, cudaDataType Ctype, int ldc,
               int computeType, cublasGemmAlgo_t algo)
WARPGRADE_CALL(GemmBatchedEx, WARPGRADE_SHAPE, const void *alpha, const void *const A[], cudaDataType Atype,
               int lda, const void *const B[], cudaDataType Btype, int ldb, const void *beta, void *const C[],
               cudaDataType Ctype, int ldc, int batchCount, int computeType, cublasGemmAlgo_t algo)
WARPGRADE_CALL(GemmStridedBatchedEx, WARPGRADE_SHAPE, const void *alpha, const void *A, cudaDataType Atype, int lda,
               long long strideA, const void *B, cudaDataType Btype, int ldb, long long strideB, const void *beta,
               void *C, cudaDataType Ctype, int ldc, long long strideC, int batchCount, int computeType,
               cublasGemmAlgo_t algo)
WARPGRADE_CALL(SgemmEx, WARPGRADE_SHAPE, const float *alpha, const void *A, cudaDataType Atype, int lda, const void *B,
               cudaDataType Btype, int ldb, const float *beta, void *C, cudaDataType Ctype, int ldc)
#ifdef __cplusplus
}
#endif
