// Right, but no chunk is queued until the one before has ended.
#include <algorithm>
#include <cstring>

const int STREAMS = 3;

__global__ void square(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] *= values[i];
}

void pipeline(const float *in, float *out, int n, int chunk)
{
    float *pinned, *device;
    cudaMallocHost(&pinned, n * sizeof(float));
    cudaMalloc(&device, n * sizeof(float));
    memcpy(pinned, in, n * sizeof(float));
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);

    for (int first = 0; first < n; first += chunk) {
        cudaStream_t stream = streams[first / chunk % STREAMS];
        int count = std::min(chunk, n - first);
        float *part = device + first;
        cudaMemcpyAsync(part, pinned + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
        square<<<(count + 255) / 256, 256, 0, stream>>>(part, count);
        cudaMemcpyAsync(pinned + first, part, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
    }
    memcpy(out, pinned, n * sizeof(float));

    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    cudaFree(device);
    cudaFreeHost(pinned);
}
