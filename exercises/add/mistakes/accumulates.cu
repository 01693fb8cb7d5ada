// Adds to whatever the output held before.
__global__ void add(int *a, int *b, int *c)
{
    *c += *a + *b;
}
