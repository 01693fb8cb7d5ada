// Right, but the host waits for each copy of ordinary memory.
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
    float *device;
    cudaMalloc(&device, n * sizeof(float));
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);

    for (int first = 0; first < n; first += chunk) {
        cudaStream_t stream = streams[first / chunk % STREAMS];
        int count = std::min(chunk, n - first);
        float *part = device + first;
        cudaMemcpyAsync(part, in + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
        square<<<(count + 255) / 256, 256, 0, stream>>>(part, count);
        cudaMemcpyAsync(out + first, part, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
    cudaDeviceSynchronize();

    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    cudaFree(device);
}
