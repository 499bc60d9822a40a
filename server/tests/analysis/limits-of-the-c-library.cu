// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
#include <climits>
#include <cstdint>
__constant__ short remap[USHRT_MAX + 1]; //~ constant-memory-overflow error
__global__ void apply(unsigned short* data) {
  __shared__ int counts[UINT8_MAX - SCHAR_MIN];
  counts[data[0]] = remap[data[threadIdx.x]];
  __syncthreads();
  data[1] = counts[threadIdx.x];
}
