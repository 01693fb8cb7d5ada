// Makes each supported call of cuBLAS rightly and wrongly. The data are small integers, so any order of sums is exact.
#include <cmath>
#include <cstdio>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <vector>

constexpr int SIZE = 256;
constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, C = CUBLAS_OP_C;
constexpr cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
constexpr cublasSideMode_t LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
constexpr cublasGemmAlgo_t ANY = CUBLAS_GEMM_DEFAULT;
static cublasHandle_t h;

template <class V> struct Data {
    V *at;
    int seed;
    explicit Data(int seed) : seed(seed) { cudaMalloc(&at, SIZE * sizeof(V)), renew(); }
    ~Data() { cudaFree(at); }
    operator V *() const { return at; }
    void renew()
    {
        std::vector<V> values(SIZE);
        for (int n = 0; n < SIZE; n++) values[n] = V(float((n * n * seed + 3 * n + seed) % 11 - 5));
        cudaMemcpy(at, values.data(), SIZE * sizeof(V), cudaMemcpyHostToDevice);
    }
    double digest()
    {
        std::vector<V> values(SIZE);
        cudaMemcpy(values.data(), at, SIZE * sizeof(V), cudaMemcpyDeviceToHost);
        double sum = 0;
        for (int n = 0; n < SIZE; n++) sum += float(values[n]) * (n + 1.0);
        renew();
        return std::isnan(sum) ? 0.125 : sum;
    }
};

#define TRY(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))
#define WITH(shown, ...) do { int status = __VA_ARGS__; printf("%s: %d, %.9g\n", #__VA_ARGS__, status, (double)(shown)); } while (0)
#define SUM(...) WITH(c.digest(), __VA_ARGS__)
#define SEE(...) WITH(result, (result = -9, __VA_ARGS__))
#define AT(...) WITH(index, (index = -9, __VA_ARGS__))

static void vectors()
{
    Data<float> a(1), b(2), c(3);
    float two = 2, zero = 0, three = 3, result;
    int index;
    SUM(cublasSaxpy(h, 20, &two, a, 1, c, 1)); SUM(cublasSaxpy(h, 20, &two, a, 3, c, -2)); SUM(cublasSaxpy(h, 20, &two, a, 0, c, 1));
    SUM(cublasSaxpy(h, 0, &two, a, 1, c, 1)); SUM(cublasSaxpy(h, -1, &two, a, 1, c, 1)); SUM(cublasSaxpy(h, 20, &two, c, 1, c, 1));
    SUM(cublasSaxpy(nullptr, 20, &two, a, 1, c, 1));
    SUM(cublasSscal(h, 20, &two, c, 2)); SUM(cublasSscal(h, 20, &two, c, -1)); SUM(cublasSscal(h, 20, &two, c, 0));
    SUM(cublasScopy(h, 20, a, -2, c, 3)); SUM(cublasScopy(h, 20, a, 0, c, 1));
    SUM(cublasSswap(h, 20, a, 2, c, -1)); WITH(a.digest(), 0);
    SUM(cublasSrot(h, 20, a, 2, c, 1, &two, &three)); WITH(a.digest(), 0);
    SEE(cublasSdot(h, 50, a, 1, b, 1, &result)); SEE(cublasSdot(h, 50, a, -2, b, 3, &result)); SEE(cublasSdot(h, 0, a, 1, b, 1, &result));
    SEE(cublasSasum(h, 50, a, 2, &result)); SEE(cublasSasum(h, 50, a, -1, &result)); SEE(cublasSasum(h, 50, a, 0, &result));
    WITH(roundf(result * result), cublasSnrm2(h, 50, a, 2, &result)); SEE(cublasSnrm2(h, 0, a, 1, &result));
    WITH(roundf(result * result), cublasSnrm2(h, 50, a, -1, &result));
    AT(cublasIsamax(h, 50, b, 2, &index)); AT(cublasIsamin(h, 50, b, 1, &index)); AT(cublasIsamax(h, 0, b, 1, &index));
    AT(cublasIsamax(h, 50, b, -1, &index));
    cudaMemset(c, 0xff, 80); SUM(cublasSscal(h, 20, &zero, c, 1));
    cudaMemset(a, 0xff, 80); SUM(cublasSaxpy(h, 20, &zero, a, 1, c, 1));
}

static void matrices()
{
    Data<float> a(1), b(2), c(3);
    float two = 2, zero = 0, three = 3;
    SUM(cublasSgemv(h, N, 5, 7, &two, a, 6, b, 1, &three, c, 1)); SUM(cublasSgemv(h, T, 5, 7, &two, a, 6, b, -2, &zero, c, 3));
    SUM(cublasSgemv(h, N, 5, 7, &two, a, 4, b, 1, &three, c, 1)); SUM(cublasSgemv(h, N, 5, 7, &two, a, 6, b, 0, &three, c, 1));
    SUM(cublasSgemv(h, N, 5, 0, &two, a, 6, b, 1, &three, c, 1)); SUM(cublasSgemv(h, N, -1, 7, &two, a, 6, b, 1, &three, c, 1));
    SUM(cublasSger(h, 5, 7, &two, a, 2, b, -1, c, 6)); SUM(cublasSger(h, 5, 7, &two, a, 2, b, 1, c, 4));
    SUM(cublasSger(h, 5, 7, &two, a, 0, b, 1, c, 6));
    SUM(cublasSsymv(h, LOWER, 5, &two, a, 6, b, 1, &three, c, 2)); SUM(cublasSsymv(h, UPPER, 5, &two, a, 6, b, 1, &three, c, 1));
    SUM(cublasSgemm(h, N, N, 5, 7, 3, &two, a, 6, b, 4, &three, c, 8)); SUM(cublasSgemm(h, T, N, 5, 7, 3, &two, a, 3, b, 4, &zero, c, 5));
    SUM(cublasSgemm(h, N, T, 5, 7, 3, &two, a, 6, b, 7, &three, c, 8)); SUM(cublasSgemm(h, C, C, 5, 7, 3, &two, a, 6, b, 9, &three, c, 8));
    SUM(cublasSgemm(h, N, N, 5, 7, 0, &two, a, 6, b, 4, &three, c, 8)); SUM(cublasSgemm(h, N, N, 0, 7, 3, &two, a, 6, b, 4, &three, c, 8));
    SUM(cublasSgemm(h, N, N, 5, 7, 3, &two, a, 4, b, 4, &three, c, 8)); SUM(cublasSgemm(h, N, T, 5, 7, 3, &two, a, 6, b, 4, &three, c, 8));
    SUM(cublasSgemm(h, N, N, 5, 7, 3, &two, a, 6, b, 4, &three, c, 4)); SUM(cublasSgemm(h, N, N, 5, 7, -3, &two, a, 6, b, 4, &three, c, 8));
    SUM(cublasSgemm(h, N, N, 0, 7, 3, &two, a, 0, b, 4, &three, c, 8));
    SUM(cublasSgemm(h, (cublasOperation_t)7, N, 5, 7, 3, &two, a, 6, b, 4, &three, c, 8));
    SUM(cublasSgemm(h, N, N, 5, 7, 3, nullptr, a, 6, b, 4, &three, c, 8));
    cudaMemset(c, 0xff, 140); SUM(cublasSgemm(h, N, N, 5, 7, 3, &two, a, 6, b, 4, &zero, c, 5));
    SUM(cublasSgeam(h, T, N, 5, 7, &two, a, 8, &three, b, 6, c, 5)); SUM(cublasSgeam(h, T, N, 5, 7, &two, a, 7, &zero, nullptr, 5, c, 5));
    SUM(cublasSgeam(h, N, T, 5, 7, &two, c, 5, &three, b, 7, c, 5)); SUM(cublasSgeam(h, T, N, 5, 5, &two, c, 5, &three, b, 7, c, 5));
    SUM(cublasSgeam(h, T, N, 5, 7, &two, a, 5, &three, b, 6, c, 5)); SUM(cublasSgeam(h, T, N, 5, 7, &two, a, 7, &zero, b, 1, c, 5));
    SUM(cublasSgeam(h, T, T, 5, 5, &two, a, 5, &zero, c, 5, c, 5));
    SUM(cublasSdgmm(h, LEFT, 5, 7, a, 6, b, 2, c, 5)); SUM(cublasSdgmm(h, RIGHT, 5, 7, a, 6, b, -1, c, 8));
    SUM(cublasSsyrk(h, LOWER, N, 5, 3, &two, a, 6, &three, c, 7)); SUM(cublasSsyrk(h, UPPER, T, 5, 3, &two, a, 4, &zero, c, 5));
    SUM(cublasSsymm(h, LEFT, UPPER, 5, 7, &two, a, 6, b, 5, &three, c, 8)); SUM(cublasSsymm(h, RIGHT, LOWER, 5, 7, &two, a, 7, b, 5, &zero, c, 8));
    SUM(cublasSgemmStridedBatched(h, N, T, 5, 7, 3, &two, a, 6, 20, b, 7, 0, &three, c, 5, 40, 4));
    SUM(cublasSgemmStridedBatched(h, N, T, 5, 7, 3, &two, a, 6, 20, b, 7, 0, &three, c, 5, 40, -1));
    SUM(cublasSgemmStridedBatched(h, N, N, 2, 7, 3, &two, a, 6, 2, b, 7, 1, &three, c, 6, 2, 3));
    float *pointers[] = {a + 8, a, b, b + 32, c + 64, c}, **table;
    cudaMalloc(&table, sizeof pointers), cudaMemcpy(table, pointers, sizeof pointers, cudaMemcpyHostToDevice);
    SUM(cublasSgemmBatched(h, N, N, 5, 7, 3, &two, table, 6, table + 2, 4, &three, table + 4, 8, 2));
    SUM(cublasGemmBatchedEx(h, T, N, 5, 7, 3, &two, (void **)table, CUDA_R_32F, 6, (void **)table + 2, CUDA_R_32F, 4, &three, (void **)table + 4, CUDA_R_32F, 8, 2, CUBLAS_COMPUTE_32F, ANY));
    cudaFree(table);
}

static void doubles()
{
    Data<double> a(1), b(2), c(3);
    double two = 2, three = 3, result;
    int index;
    SUM(cublasDaxpy(h, 20, &two, a, 1, c, 2)); SUM(cublasDscal(h, 20, &two, c, 1)); SUM(cublasDcopy(h, 20, a, 1, c, 1));
    SEE(cublasDdot(h, 50, a, 1, b, 2, &result)); SEE(cublasDnrm2(h, 50, a, 1, &result)); AT(cublasIdamax(h, 50, a, 1, &index));
    SUM(cublasDgemv(h, T, 5, 7, &two, a, 6, b, 1, &three, c, 1)); SUM(cublasDgemm(h, N, T, 5, 7, 3, &two, a, 6, b, 7, &three, c, 8));
    SUM(cublasGemmEx(h, N, N, 5, 7, 3, &two, a, CUDA_R_64F, 6, b, CUDA_R_64F, 4, &three, c, CUDA_R_64F, 8, CUBLAS_COMPUTE_64F, ANY));
}

static void mixed()
{
    Data<__half> a(1), b(2), halves(3);
    Data<__nv_bfloat16> p(1), q(2), brains(3);
    Data<signed char> x(1), y(2);
    Data<int> whole(3);
    Data<float> c(3), f(1);
    __half h2 = 2.f, h3 = 3.f;
    float two = 2, three = 3;
    int i2 = 2, i3 = 3;
    WITH(halves.digest(), cublasHgemm(h, N, T, 5, 7, 3, &h2, a, 6, b, 7, &h3, halves, 8));
    WITH(halves.digest(), cublasHgemmStridedBatched(h, N, T, 5, 7, 3, &h2, a, 6, 8, b, 7, 16, &h3, halves, 8, 64, 3));
#define EX(alpha, a, in, b, beta, c, out, compute) cublasGemmEx(h, T, N, 8, 4, 12, &alpha, a, in, 12, b, in, 16, &beta, c, out, 8, compute, ANY)
    WITH(halves.digest(), EX(h2, a, CUDA_R_16F, b, h3, halves, CUDA_R_16F, CUBLAS_COMPUTE_16F));
    WITH(halves.digest(), EX(two, a, CUDA_R_16F, b, three, halves, CUDA_R_16F, CUBLAS_COMPUTE_32F));
    WITH(brains.digest(), EX(two, p, CUDA_R_16BF, q, three, brains, CUDA_R_16BF, CUBLAS_COMPUTE_32F));
    WITH(whole.digest(), EX(i2, x, CUDA_R_8I, y, i3, whole, CUDA_R_32I, CUBLAS_COMPUTE_32I));
    SUM(EX(two, a, CUDA_R_16F, b, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F)); SUM(EX(two, a, CUDA_R_16F, b, three, c, CUDA_R_32F, CUDA_R_32F));
    SUM(EX(two, p, CUDA_R_16BF, q, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F)); SUM(EX(two, x, CUDA_R_8I, y, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F));
    SUM(EX(two, f, CUDA_R_32F, f, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32));
    SUM(EX(two, f, CUDA_R_32F, f, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F));
    SUM(EX(two, a, CUDA_R_16F, b, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16F));
    SUM(EX(two, a, CUDA_R_16F, b, three, c, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32));
    SUM(EX(two, a, CUDA_R_16F, b, three, c, CUDA_R_32F, CUBLAS_COMPUTE_16F));
    WITH(halves.digest(), EX(two, f, CUDA_R_32F, f, three, halves, CUDA_R_16F, CUBLAS_COMPUTE_32F));
    SUM(cublasGemmEx(h, N, N, 4, 4, 4, &two, a, CUDA_R_16F, 4, f, CUDA_R_32F, 4, &three, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, ANY));
    SUM(cublasSgemmEx(h, N, N, 4, 4, 4, &two, a, CUDA_R_16F, 4, b, CUDA_R_16F, 4, &three, c, CUDA_R_32F, 4));
    SUM(cublasGemmStridedBatchedEx(h, N, N, 4, 4, 4, &two, a, CUDA_R_16F, 4, 16, b, CUDA_R_16F, 4, 8, &three, c, CUDA_R_32F, 4, 32, 3, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
}

static void helpers()
{
    Data<float> a(1), c(3);
    float host[64], back[64] = {};
    for (int n = 0; n < 64; n++) host[n] = n;
    SUM(cublasSetVector(10, 4, host, 2, c, 3)); SUM(cublasSetVector(10, 4, host, 0, c, 1)); SUM(cublasSetVector(10, 0, host, 1, c, 1));
    SUM(cublasSetVector(0, 4, host, 1, c, 1)); SUM(cublasSetVector(-1, 4, host, 1, c, 1)); SUM(cublasSetVectorAsync(10, 4, host, 1, c, 1, 0));
    SUM(cublasSetMatrix(3, 4, 4, host, 5, c, 7)); SUM(cublasSetMatrix(3, 4, 4, host, 2, c, 7)); SUM(cublasSetMatrix(-3, 4, 4, host, 5, c, 7));
    SUM(cublasSetVector(10, 4, c, 1, host, 1)); SUM(cublasSetVector(1 << 22, 4, host, 1, nullptr, 1));
    WITH(back[6], cublasGetVector(10, 4, a, 2, back, 3)); WITH(back[11], cublasGetMatrix(3, 4, 4, a, 7, back, 5));
    cudaGetLastError();
    cudaStream_t stream, told;
    cublasPointerMode_t mode;
    cublasMath_t maths;
    cudaStreamCreate(&stream);
    TRY(cublasSetStream(h, stream)); WITH(told == stream, cublasGetStream(h, &told));
    TRY(cublasSetMathMode(h, CUBLAS_TF32_TENSOR_OP_MATH)); WITH(maths, cublasGetMathMode(h, &maths));
    TRY(cublasSetMathMode(h, (cublasMath_t)77)); TRY(cublasSetMathMode(h, CUBLAS_TENSOR_OP_MATH));
    TRY(cublasSetPointerMode(h, (cublasPointerMode_t)5)); TRY(cublasSetAtomicsMode(h, CUBLAS_ATOMICS_ALLOWED));
    TRY(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE)); WITH(mode, cublasGetPointerMode(h, &mode));
    SUM(cublasSdot(h, 50, a, 1, a, 2, c + 5)); SUM(cublasSaxpy(h, 20, a + 1, a, 1, c, 1));
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    float two = 2;
    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    TRY(cublasSaxpy(h, 20, &two, a, 1, c, 1));
    cudaStreamEndCapture(stream, &graph), cudaGraphInstantiate(&ready, graph);
    two = 100;
    cudaGraphLaunch(ready, stream);
    SUM(cudaGraphLaunch(ready, stream));
    cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
    for (int status : {0, 1, 3, 7, 8, 11, 13, 14, 15, 16, 99})
        printf("status %d: %s, %s\n", status, cublasGetStatusName((cublasStatus_t)status), cublasGetStatusString((cublasStatus_t)status));
    TRY(cublasDestroy(h)); TRY(cublasDestroy(nullptr));
    cudaStreamDestroy(stream);
}

int main()
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    TRY(cublasCreate(&h));
    vectors(), matrices(), doubles(), mixed(), helpers();
}
