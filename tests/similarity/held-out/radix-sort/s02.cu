const int BLOCK = 256;

/* ---------- scan, reused from my earlier lab (ints now) ---------- */

__global__ void scan_block(int *a, int *tops, int len)
{
	__shared__ int sh[2][BLOCK];
	int t = threadIdx.x, g = blockIdx.x * BLOCK + t, p = 0;

	sh[0][t] = g < len ? a[g] : 0;
	__syncthreads();
	for (int d = 1; d < BLOCK; d <<= 1) {
		if (t >= d)
			sh[1 - p][t] = sh[p][t] + sh[p][t - d];
		else
			sh[1 - p][t] = sh[p][t];
		p = 1 - p;
		__syncthreads();
	}
	if (g < len)
		a[g] = sh[p][t];
	if (t == BLOCK - 1)
		tops[blockIdx.x] = sh[p][t];
}

__global__ void scan_add(int *a, int *tops, int len)
{
	int g = blockIdx.x * BLOCK + threadIdx.x;

	if (blockIdx.x && g < len)
		a[g] += tops[blockIdx.x - 1];
}

static void scan(int *a, int len)
{
	int nb = (len + BLOCK - 1) / BLOCK;
	int *tops;

	cudaMalloc(&tops, nb * sizeof(int));
	scan_block<<<nb, BLOCK>>>(a, tops, len);
	if (nb > 1) {
		scan(tops, nb);
		scan_add<<<nb, BLOCK>>>(a, tops, len);
	}
	cudaFree(tops);
}

/* ---------- radix ---------- */

__global__ void get_bits(const unsigned *in, int *bits, int n, int bit)
{
	int g = blockIdx.x * BLOCK + threadIdx.x;

	if (g < n)
		bits[g] = in[g] >> bit & 1;
}

__global__ void move_keys(const unsigned *in, unsigned *out, int *incl, int n, int bit)
{
	int g = blockIdx.x * BLOCK + threadIdx.x;

	if (g >= n)
		return;
	if (in[g] >> bit & 1)
		out[n - incl[n - 1] + incl[g] - 1] = in[g];
	else
		out[g - incl[g]] = in[g];
}

void radix_pass(const unsigned *in, unsigned *out, int n, int bit)
{
	int nb = (n + BLOCK - 1) / BLOCK;
	int *bits;

	cudaMalloc(&bits, n * sizeof(int));
	get_bits<<<nb, BLOCK>>>(in, bits, n, bit);
	scan(bits, n);
	move_keys<<<nb, BLOCK>>>(in, out, bits, n, bit);
	cudaFree(bits);
}
