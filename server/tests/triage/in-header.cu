// flags: -cubin -arch=sm_90
// crashes: 13.5
#include "halves.cuh"

__global__ void clear(double* out) { out[pack::slot(threadIdx.x)] = 0; }

__global__ void spread(double* out, __int128 value, int n) {
  if (n > 4) out += n;
  pack::store_twice(out, value);
}
