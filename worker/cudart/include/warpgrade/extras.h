// Comes before each .cu file.
#pragma once

// NVIDIA's driver supplies this function. Our handle is the address of the word that decides the node.
static __device__ inline void __warpgrade_set_conditional(cudaGraphConditionalHandle handle, unsigned int value)
{
    *(unsigned int *)handle = value;
}
#define cudaGraphSetConditional __warpgrade_set_conditional

// The forms that these calls had until CUDA 13, which most students' machines still have. They are templates so that a
// file's own function of the same form wins.
static inline cudaMemLocation __warpgrade_location(int device)
{
    cudaMemLocation location = {};
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    return location;
}

template <class = void> cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, int device, cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(memory, size, __warpgrade_location(device), 0u, stream);
}

template <class = void> cudaError_t cudaMemAdvise(const void *memory, size_t size, cudaMemoryAdvise advice, int device)
{
    return cudaMemAdvise(memory, size, advice, __warpgrade_location(device));
}

template <class = void>
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

template <class = void>
cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                             cudaGraphNodeParams *parameters)
{
    return cudaGraphAddNode(node, graph, after, nullptr, count, parameters);
}
