// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A local constant may be named `warpSize`.
__global__ void stage(char* out, int n) {
  const unsigned warpSize = 32;
  __shared__ char rows[2048 * warpSize]; //~ shared-memory-overflow error
  rows[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = rows[n];
}
