constexpr int SIDE = 128;

// Weighs each cell of a heat map by its mirror image.
__global__ void weigh(float* map) {
  __shared__ float cells[SIDE][SIDE];
  for (int row = 0; row < SIDE; ++row) cells[row][threadIdx.x] = map[row * SIDE + threadIdx.x];
  __syncthreads();
  for (int row = 0; row < SIDE; ++row) map[row * SIDE + threadIdx.x] *= cells[threadIdx.x][row];
}
