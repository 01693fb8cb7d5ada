//! verdict: failed
//! finding: uninitialized-read
//! why: the variable ends with its function
__device__ void f(int x, int **p){int y=x; *p=&y;}
__global__ void add(int *a, int *b, int *c) { int *p; f(*a,&p); *c = *p + *b; } //! here
