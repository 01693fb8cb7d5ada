#define BLOCK 256

#define EACH_COLUMN(j) for (int j = tid; j < width; j += BLOCK)
#define MAX_STEP(k) if (tid < k) partial[tid] = fmaxf(partial[tid], partial[tid + k]); __syncthreads();
#define ADD_STEP(k) if (tid < k) partial[tid] += partial[tid + k]; __syncthreads();

// Launched with one block of 256 threads for each row.
__global__ void softmax(const float *in, float *out, int width)
{
    __shared__ float partial[BLOCK];
    const float *row = in + blockIdx.x * width;
    const unsigned tid = threadIdx.x;

    // unrolled like reduction #5 in the slides
    float a = -1e20f;
    EACH_COLUMN(j) a = fmaxf(row[j], a);
    partial[tid] = a;
    __syncthreads();
    MAX_STEP(128) MAX_STEP(64) MAX_STEP(32) MAX_STEP(16)
    MAX_STEP(8)   MAX_STEP(4)  MAX_STEP(2)
    a = fmaxf(partial[0], partial[1]);
    __syncthreads();

    float b = 0;
    EACH_COLUMN(j) b += expf(row[j] - a);
    partial[tid] = b;
    __syncthreads();
    ADD_STEP(128) ADD_STEP(64) ADD_STEP(32) ADD_STEP(16)
    ADD_STEP(8)   ADD_STEP(4)  ADD_STEP(2)
    b = 1.0f / (partial[0] + partial[1]);

    out += blockIdx.x * width;
    EACH_COLUMN(j) out[j] = b * expf(row[j] - a);
}
