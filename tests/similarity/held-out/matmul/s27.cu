#define TILE 16

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
   float sum = 0.0f;
   int kk = 0;

   int id = TILE * threadIdx.y + threadIdx.x;
   int x  = id % TILE;
   int y  = id / TILE;
   int x0 = TILE * blockIdx.x;
   int y0 = TILE * blockIdx.y;

   int offB = y * n + x0 + x;
   int offA = ( y0 + y ) * k + x;

   // flat arrays, I find them easier
   __shared__ float bufB[TILE * TILE];
   __shared__ float bufA[TILE * TILE];

   do {
      bufB[id] = 0.0f;
      bufA[id] = 0.0f;
      if ( x0 + x < n && kk + y < k ) bufB[id] = b[offB + kk * n];
      if ( y0 + y < m && kk + x < k ) bufA[id] = a[offA + kk];
      kk += TILE;
      __syncthreads();

      for ( int u = y * TILE, v = x; v < TILE * TILE; u++, v += TILE )
         sum += bufA[u] * bufB[v];
      __syncthreads();
   } while ( kk < k );

   if ( y0 + y < m && x0 + x < n )
      c[( y0 + y ) * n + x0 + x] = sum;
}
