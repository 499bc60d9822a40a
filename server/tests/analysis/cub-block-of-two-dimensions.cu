// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// CUB's storage grows with the block's height.
#include <cub/cub.cuh>
__global__ void norm(float* out, int n) {
  using Reduce = cub::BlockReduce<float, 32, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 32>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float tile[12280]; //~ shared-memory-overflow warning
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = Reduce(storage).Sum(tile[n]);
}
