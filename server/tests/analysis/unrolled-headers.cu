// check: --cuda 13.5 -- -cubin -arch=sm_80 -std=c++17
// Unrolled loops with unusual headers, and loads that are no plain subscript of a pointer.
struct Params { const float* data; };

template <class P> __global__ void k(P params, const float* in, float* out, int step) {
  float sum = 0;
#pragma unroll //~ huge-unroll warning
  for (int i = 4096; i--;) sum = sum * in[i] + 1;
#pragma unroll //~ huge-unroll warning
  for (int j = 0, i = 0; i < 4096; j += step, ++i) sum = sum * in[j] + 1;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; static_cast<size_t>(i) < 4096; ++i) sum = sum * in[i] + 1;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i * 2 < 8192; ++i) sum = sum * in[i] + 1;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; ++i) sum = sum * params.data[i] + 1;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; ++i) sum = sum * __ldg(in + i) + 1;
#pragma unroll
  for (int i = 4096; i > 0; i >>= 1) sum = sum * in[i] + 1;
#pragma unroll
  for (int i = step; i < step + 4096; ++i) sum = sum * in[i] + 1;
#pragma unroll
  for (int i = 0; i * step < 8192; ++i) sum = sum * in[i] + 1;
#pragma unroll
  for (int i = 4096; i--;) {
    if (i == 4090) break;
    sum = sum * in[i] + 1;
  }
  int declared_before = 0;
#pragma unroll //~ huge-unroll warning
  for (; declared_before < 4096; ++declared_before) sum = sum * in[declared_before] + 1;
  *out = sum;
}
template __global__ void k<Params>(Params, const float*, float*, int);
