#define BLOCK 256

// Think of the 256 partial results as a 16 x 16 square:
// 16 threads do a column each, then everybody goes over those 16.
__global__ void softmax(const float *in, float *out, int width)
{
   __shared__ float partial[BLOCK];
   __shared__ float columns[16];
   const float *row = in + blockIdx.x * width;
   const float *stop = row + width;
   const float *p;
   int n = threadIdx.x;

   float largest = *row;
   for ( p = row + n; p < stop; p += BLOCK )
      largest = fmaxf( largest, *p );
   partial[n] = largest;
   __syncthreads();
   if ( n < 16 ) {
      for ( int k = n + 16; k < BLOCK; k += 16 )
         largest = fmaxf( largest, partial[k] );
      columns[n] = largest;
   }
   __syncthreads();
   for ( int k = 0; k < 16; k++ )
      largest = fmaxf( largest, columns[k] );

   float share = 0;
   for ( p = row + n; p < stop; p += BLOCK )
      share += expf( *p - largest );
   partial[n] = share;
   __syncthreads();
   if ( n < 16 ) {
      for ( int k = n + 16; k < BLOCK; k += 16 )
         share += partial[k];
      columns[n] = share;
   }
   __syncthreads();
   float norm = 0;
   for ( int k = 0; k < 16; k++ )
      norm += columns[k];

   for ( p = row + n; p < stop; p += BLOCK )
      out[p - in] = expf( *p - largest ) / norm;
}
