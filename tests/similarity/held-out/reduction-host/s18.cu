#include "solve.h"

/* One block is enough: 4M / 1024 = 4096 additions per thread. */
__global__ void oneBlock( const float *x, float *y, int n )
{
    __shared__ float grid32[32][33];
    int lane = threadIdx.x, warp = threadIdx.y;
    float z = 0;
    int k;

    for ( k = warp * 32 + lane; k < n; k += 1024 )
        z += x[k];
    grid32[warp][lane] = z;
    __syncthreads();

    /* add each row into the spare column, then add that column */
    if ( warp == 0 ) {
        for ( z = 0, k = 0; k < 32; k++ )
            z += grid32[lane][k];
        grid32[lane][32] = z;
    }
    __syncthreads();

    if ( warp == 0 && lane == 0 ) {
        for ( z = 0, k = 0; k < 32; k++ )
            z += grid32[k][32];
        y[0] = z;
    }
}

void solve( const float *in, float *out, int n )
{
    oneBlock<<< 1, dim3( 32, 32 ) >>>( in, out, n );
}
