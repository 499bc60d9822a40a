// check: --cuda 13.5 -- -cubin -arch=sm_80
// The optimiser hands a stored value straight to its read, and drops the array.
__global__ void forwarded(float* out, int i) {
  __shared__ float tile[16384]; //~ gap
  tile[i] = out[i] * 2;
  out[i] = tile[i];
}

__global__ void after_barrier(float* out, int i) {
  __shared__ float tile[16384]; //~ shared-memory-overflow error
  tile[i] = out[i] * 2;
  __syncthreads();
  out[i] = tile[i];
}

__global__ void by_thread(float* out) {
  __shared__ float tile[16384]; //~ shared-memory-overflow error
  tile[threadIdx.x] = out[0];
  out[1] = tile[threadIdx.x];
}
