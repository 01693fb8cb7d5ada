// Launched as add<<<1, 1>>>(a, b, c). Each pointer leads to one int in device memory.
__global__ void add(int *a, int *b, int *c)
{
    // Store the sum of the two inputs where c points.
}
