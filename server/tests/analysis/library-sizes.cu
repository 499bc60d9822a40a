// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
#include <cub/block/block_histogram.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
__global__ void with_barrier(float* io) {
  __shared__ float tiles[3][4096]; //~ shared-memory-overflow error
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  init(&ready, blockDim.x);
  tiles[threadIdx.y][threadIdx.x] = *io;
  ready.arrive_and_wait();
  *io = tiles[0][threadIdx.x];
}
__global__ void counters(int* io) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> counts[cuda::ceil_div(32767, 2)]; //~ shared-memory-overflow warning
  counts[*io]++;
  __syncthreads();
  *io = counts[threadIdx.x];
}
__global__ void histogram(int* io) {
  using Histogram = cub::BlockHistogram<int, 128, 4, 256>;
  __shared__ Histogram::TempStorage storage;
  __shared__ int bins[256];
  int items[4] = {io[0], io[1]};
  Histogram(storage).Histogram(items, bins);
  io[0] = bins[io[1]];
}
#include <cooperative_groups.h>
__global__ void one_warp() {
  auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  if (tile.size() > 32) asm volatile("griddepcontrol.wait;");
}
