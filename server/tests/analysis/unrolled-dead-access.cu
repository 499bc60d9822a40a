// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Accesses that are discarded or unevaluated cost nothing.
template <bool Dump> __global__ void iterate(float* trace, float* out) {
  float s = *out;
#pragma unroll
  for (int i = 0; i < 4096; ++i) {
    s = s * s + sizeof(trace[i]);
    if constexpr (Dump) trace[i] = s;
  }
  *out = s;
}
template __global__ void iterate<false>(float*, float*);
