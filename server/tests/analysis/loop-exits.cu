// check: --cuda 12.9 -- -cubin -arch=sm_80 -std=c++17
// A jump that constants decide ends an unrolled loop at its trip, and no sooner.
template <int Limit, bool Once> __global__ void k(float* out, const float* in, int n) {
  float sum = 0;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; i = i + 1) { if (i >= Limit) break; sum += in[i * n]; }
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; ++i) { sum += in[i * n]; if constexpr (Once) break; }
#pragma unroll
  for (int i = 0; i < 4096; ++i) { if (i >= Limit / 512) break; sum += in[i * n]; }
#pragma unroll
  for (int i = 0; i < 4096; ++i) { sum += in[i * n]; if constexpr (!Once) break; }
  *out = sum;
}
template __global__ void k<4096, false>(float*, const float*, int);
