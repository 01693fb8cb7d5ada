// NVTX's names for the runtime's objects. They do nothing.
#pragma once
#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>

static inline void nvtxNameCudaDeviceA(int device NVTX_UNUSED, const char *name NVTX_UNUSED) {}
static inline void nvtxNameCudaStreamA(cudaStream_t stream NVTX_UNUSED, const char *name NVTX_UNUSED) {}
static inline void nvtxNameCudaEventA(cudaEvent_t event NVTX_UNUSED, const char *name NVTX_UNUSED) {}

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
