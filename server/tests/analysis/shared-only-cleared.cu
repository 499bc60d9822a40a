// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A helper only writes through the pointer, so the array is dropped.
__device__ void clear(float* p, int n) { for (int i = threadIdx.x; i < n; i += 32) p[i] = 0; }
template <bool Histogram> __global__ void step(float* out, int n) {
  __shared__ float bins[16384];
  clear(bins, 16384);
  if (Histogram) *out = bins[n];
}
template __global__ void step<false>(float*, int);
