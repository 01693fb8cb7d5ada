// A float holds only 24 bits of an integer.
__global__ void add(int *a, int *b, int *c)
{
    float x = *a, y = *b;
    *c = x + y;
}
