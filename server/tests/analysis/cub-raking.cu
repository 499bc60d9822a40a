// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A raking algorithm keeps an element for each thread, not for each warp.
#include <cub/cub.cuh>
struct Moments { double v[8]; };
struct Pick { __device__ Moments operator()(Moments a, Moments b) const { return a.v[0] > b.v[0] ? a : b; } };
__global__ void scan(Moments* io) {
  using Scan = cub::BlockScan<Moments, 1024, cub::BLOCK_SCAN_RAKING>;
  __shared__ Scan::TempStorage storage; //~ shared-memory-overflow warning
  Scan(storage).InclusiveScan(io[threadIdx.x], io[threadIdx.x], Pick());
}
__global__ void reduce(Moments* io) {
  using Reduce = cub::BlockReduce<Moments, 1024, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Reduce::TempStorage storage; //~ shared-memory-overflow warning
  io[threadIdx.x] = Reduce(storage).Reduce(io[threadIdx.x], Pick());
}
