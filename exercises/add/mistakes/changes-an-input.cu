// Uses an input as scratch space.
__global__ void add(int *a, int *b, int *c)
{
    *b += *a;
    *c = *b;
}
