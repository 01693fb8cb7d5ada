// Moves the pointer instead of storing through it.
__global__ void add(int *a, int *b, int *c)
{
    int sum = *a + *b;
    c = &sum;
}
