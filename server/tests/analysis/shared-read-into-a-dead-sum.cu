// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The array is read only into a sum that a constant condition drops.
template <bool Stats> __global__ void step(float* out, int n) {
  __shared__ float samples[16384];
  samples[threadIdx.x] = out[n];
  __syncthreads();
  float total = 0;
  for (int i = 0; i < 64; ++i) total += samples[i * 7 + threadIdx.x];
  if (Stats) *out = total;
}
template __global__ void step<false>(float*, int);
