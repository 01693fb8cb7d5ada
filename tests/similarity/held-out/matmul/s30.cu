#define TILE 16

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
   // flat arrays, I find them easier
   __shared__ float sA[TILE * TILE];
   __shared__ float sB[TILE * TILE];

   int top  = TILE * blockIdx.y;
   int side = TILE * blockIdx.x;
   int slot = TILE * threadIdx.y + threadIdx.x;
   int r    = slot / TILE;
   int q    = slot % TILE;

   int aPos = ( top + r ) * k + q;
   int bPos = r * n + side + q;
   float out = 0.0f;

   int pass = 0;
   do {
      sA[slot] = 0.0f;
      if ( top + r < m && pass + q < k )  sA[slot] = a[aPos + pass];
      sB[slot] = 0.0f;
      if ( side + q < n && pass + r < k ) sB[slot] = b[bPos + pass * n];
      __syncthreads();

      for ( int ia = r * TILE, ib = q; ib < TILE * TILE; ia++, ib += TILE )
         out += sA[ia] * sB[ib];
      __syncthreads();

      pass += TILE;
   } while ( pass < k );

   if ( top + r < m && side + q < n )
      c[( top + r ) * n + side + q] = out;
}
