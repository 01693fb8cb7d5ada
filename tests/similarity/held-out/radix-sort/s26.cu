const int BLOCK = 256;

// Idea: pack the chosen bit of 32 keys into one word. Then only n/32 popcounts
// need scanning, and a key's rank is offset[word] + popc(lower bits).

__global__ void pack(const unsigned *keys, int n, int bit, unsigned *words)
{
    unsigned k = blockIdx.x * BLOCK + threadIdx.x;
    unsigned w = __ballot_sync(-1, k < n ? keys[k] >> bit & 1 : 0);
    if (k % 32 == 0 && k < n)
        words[k / 32] = w;
}

// one warp
__global__ void word_offsets(const unsigned *words, int nwords, int *offset)
{
    int done = 0;
    for (int first = 0; first < nwords; first += 32) {
        int w = first + threadIdx.x;
        int own = w < nwords ? __popc(words[w]) : 0;
        int sum = own;
        for (int by = 1; by <= 16; by <<= 1) {
            int lower = __shfl_up_sync(-1, sum, by);
            if (by <= threadIdx.x)
                sum += lower;
        }
        if (w < nwords)
            offset[w] = done + sum - own;
        done += __shfl_sync(-1, sum, 31);
    }
    if (threadIdx.x == 0)
        offset[nwords] = done;
}

__global__ void unpack(const unsigned *keys, int n, const unsigned *words, int nwords, const int *offset, unsigned *dest)
{
    int k = blockIdx.x * BLOCK + threadIdx.x;
    if (k >= n)
        return;
    unsigned w = words[k / 32], me = 1u << k % 32;
    int rank = offset[k / 32] + __popc(w & (me - 1));
    dest[w & me ? n - offset[nwords] + rank : k - rank] = keys[k];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
    int nwords = (n + 31) / 32, nblocks = (n + BLOCK - 1) / BLOCK;
    unsigned *words;
    int *offset;
    cudaMalloc(&words, 4 * nwords);
    cudaMalloc(&offset, 4 * (nwords + 1));
    pack<<<nblocks, BLOCK>>>(in, n, bit, words);
    word_offsets<<<1, 32>>>(words, nwords, offset);
    unpack<<<nblocks, BLOCK>>>(in, n, words, nwords, offset, out);
    cudaFree(words);
    cudaFree(offset);
}
