// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A packed enum has one byte.
enum __attribute__((packed)) Cell { Dead, Alive };
__global__ void life(Cell* grid, int n) {
  __shared__ Cell tile[16384];
  tile[threadIdx.x] = grid[threadIdx.x];
  __syncthreads();
  grid[threadIdx.x] = tile[n];
}
