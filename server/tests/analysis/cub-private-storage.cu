// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A block algorithm that is given no storage has its own, one for each class.
#include <cub/cub.cuh>
__global__ void load(const int* in, int* out) {
  using Loader = cub::BlockLoad<int, 512, 32, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  int items[32];
  Loader().Load(in, items); //~ shared-memory-overflow warning
  for (int item : items) out[threadIdx.x] = out[threadIdx.x] * 3 + item;
}
template <int Items> __device__ void sort(double (&keys)[Items]) {
  cub::BlockRadixSort<double, 512, Items> sorter; //~ shared-memory-overflow warning
  sorter.Sort(keys);
}
template <int Items> __global__ void sorted(double (*rows)[Items]) { sort(rows[threadIdx.x]); }
template __global__ void sorted<16>(double (*)[16]);
__global__ void beside_a_tile(float* out) {
  __shared__ float tile[12288]; //~ shared-memory-overflow warning
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  *out = cub::BlockReduce<float, 256>{}.Sum(tile[threadIdx.y]);
}
using Sorter = cub::BlockMergeSort<double, 512, 16>;
__global__ void by_alias(double (*rows)[16]) {
  Sorter().Sort(rows[threadIdx.x], [](double a, double b) { return a < b; }); //~ shared-memory-overflow warning
}

__device__ void load_again(const int* in, int (&items)[16]) {
  cub::BlockLoad<int, 512, 16, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(in, items);
}
template <bool Wide> __global__ void twice(const int* in, int* out) {
  int first[16], second[16], wide[32] = {};
  cub::BlockLoad<int, 512, 16, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(in, first);
  __syncthreads();
  load_again(out, second);
  if (Wide) cub::BlockLoad<int, 512, 32, cub::BLOCK_LOAD_WARP_TRANSPOSE>().Load(in, wide);
  out[threadIdx.x] = first[3] + second[5] + wide[7];
}
template __global__ void twice<false>(const int*, int*);
__global__ void spelled_in_two_ways(double (*rows)[16]) {
  cub::BlockRadixSort<double, 256, 16>().Sort(rows[threadIdx.x]);
  cub::BlockRadixSort<double, 256, 16, cub::NullType>().SortDescending(rows[threadIdx.y]);
}
