const int BLOCK = 256;

// Write the kernels that you need here.

// in and out point to the device's memory.
void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    // 1. Count the ones in each block's keys.
    // 2. Scan those counts.
    // 3. Scan within each block, and move every key to its place.
}
