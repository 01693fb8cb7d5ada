//! verdict: failed
//! finding: misaligned-access
//! why: the ints sit one byte into an aligned buffer and are read through an int pointer
#include <cstring>

__device__ __align__(8) unsigned char packet[12];

__device__ __noinline__ int field(const unsigned char *bytes, int offset) {
    return *(const int *)(bytes + offset); //! here
}

__global__ void add(int *a, int *b, int *c) {
    packet[0] = 1;
    memcpy(packet + 1, a, sizeof(int));
    memcpy(packet + 5, b, sizeof(int));
    int first = field(packet, packet[0]); //! here
    int second = field(packet, packet[0] + 4); //! here
    *c = first + second;
}
