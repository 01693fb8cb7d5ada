__global__ void scale(const float *in, float *out, float by, int n)
{
    // Work out which element belongs to this thread, and scale it if it exists.
}
