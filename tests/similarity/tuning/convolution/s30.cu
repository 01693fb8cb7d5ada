#define RADIUS 2
#define SIDE (2 * RADIUS + 1)

// Declare the constant memory, and write the kernel, here.

__constant__ float coeff[SIDE][SIDE];

// zero padding
__device__ float pixel_at(const float *image, int row, int col, int width, int height)
{
	if (row < 0 || row > height - 1)
		return 0;
	if (col < 0 || col > width - 1)
		return 0;
	return image[col + row * width];
}

__global__ void apply_filter(const float *image, float *out, int width, int height)
{
	int row = threadIdx.y + blockDim.y * blockIdx.y;
	int col = threadIdx.x + blockDim.x * blockIdx.x;
	float value = 0;

	for (int dy = -RADIUS; dy <= RADIUS; dy++)
		for (int dx = -RADIUS; dx <= RADIUS; dx++)
			value += coeff[dy + RADIUS][dx + RADIUS] * pixel_at(image, row + dy, col + dx, width, height);

	if (row < height && col < width)
		out[col + row * width] = value;
}

static int div_up(int a, int b)
{
	return a / b + (a % b != 0);
}

// image and out point to the device's memory, and filter to the host's.
void convolve(const float *image, const float *filter, float *out, int width, int height)
{
	dim3 threads(32, 8);
	dim3 blocks(div_up(width, threads.x), div_up(height, threads.y));

	cudaMemcpyToSymbol(coeff, filter, sizeof(coeff), 0, cudaMemcpyHostToDevice);
	apply_filter<<<blocks, threads>>>(image, out, width, height);
}
