typedef unsigned int uint;
const int BLOCK = 256;

/* A pass is two stream compactions: keep the 0s, then keep the 1s behind them. */

__global__ void countMatches( const uint *src, int n, int bit, uint want, int *cnt )
{
    int k = blockIdx.x * BLOCK + threadIdx.x;
    int match = 0;
    if ( k < n ) match = ( ( src[k] >> bit ) & 1 ) == want;
    match = __syncthreads_count( match );
    if ( threadIdx.x == 0 ) cnt[blockIdx.x] = match;
}

/* *filled is how much of dst has been used so far */
__global__ void reserve( int *cnt, int len, int *filled )
{
    int at = *filled;
    while ( len-- ) {
        int need = *cnt;
        *cnt++ = at;
        at += need;
    }
    *filled = at;
}

__global__ void compact( const uint *src, uint *dst, int n, int bit, uint want, const int *cnt )
{
    __shared__ char keep[BLOCK];
    int k = blockIdx.x * BLOCK + threadIdx.x;
    keep[threadIdx.x] = k < n && ( ( src[k] >> bit ) & 1 ) == want;
    __syncthreads();
    if ( !keep[threadIdx.x] ) return;

    int slot = cnt[blockIdx.x];
    for ( int q = 0; q < threadIdx.x; q++ ) slot += keep[q];   /* at most 255 */
    dst[slot] = src[k];
}

void radix_pass( const unsigned *in, unsigned *out, int n, int bit )
{
    int len = n / BLOCK + ( n % BLOCK ? 1 : 0 );
    int *cnt = NULL, *filled = NULL;
    cudaMalloc( &cnt, len * sizeof( int ) );
    cudaMalloc( &filled, sizeof( int ) );
    cudaMemset( filled, 0, sizeof( int ) );

    for ( uint want = 0; want < 2; want++ ) {
        countMatches<<< len, BLOCK >>>( in, n, bit, want, cnt );
        reserve<<< 1, 1 >>>( cnt, len, filled );
        compact<<< len, BLOCK >>>( in, out, n, bit, want, cnt );
    }

    cudaFree( filled );
    cudaFree( cnt );
}
