// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// These kinds of TempStorage are empty, and take no room.
#include <cub/cub.cuh>
__global__ void sum(float* out, int n) {
  using Reduce = cub::WarpReduce<float>;
  using Load = cub::BlockLoad<float, 256, 4, cub::BLOCK_LOAD_VECTORIZE>;
  __shared__ Reduce::TempStorage reduce[8];
  __shared__ Load::TempStorage load;
  __shared__ float tile[12288];
  float items[4];
  Load(load).Load(out, items);
  tile[threadIdx.x] = items[0] + items[3];
  __syncthreads();
  out[threadIdx.x] = Reduce(reduce[threadIdx.x / 32]).Sum(tile[n]);
}
