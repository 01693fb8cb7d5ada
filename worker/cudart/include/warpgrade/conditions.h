// NVIDIA's driver supplies this function. Our handle is the address of the word that decides the node.
#pragma once

static __device__ inline void __warpgrade_set_conditional(cudaGraphConditionalHandle handle, unsigned int value)
{
    *(unsigned int *)handle = value;
}
#define cudaGraphSetConditional __warpgrade_set_conditional
