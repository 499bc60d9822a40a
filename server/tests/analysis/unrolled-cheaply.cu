// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// All but the last compile in a few seconds or less.
__global__ void fill(float* out) {
#pragma unroll
  for (int i = 0; i < 4096; ++i) out[i] = 0;
}
__global__ void copy(float* out, const float* in) {
#pragma unroll
  for (int i = 0; i < 2048; ++i) out[i] = in[i];
}
template <bool Weighted> __global__ void decay(float* out, const float* weights) {
  float s = *out;
#pragma unroll
  for (int i = 0; i < 4096; ++i) {
    s = s * 0.5f + 1;
    if (Weighted) s *= weights[i];
  }
  *out = s;
}
template __global__ void decay<false>(float*, const float*);
__global__ void band(const float* in, float* out) {
  float s = 0;
#pragma unroll //~ gap
  for (int i = 0; i < 64; i++)
#pragma unroll
    for (int j = 0; j < 64; j++)
      if (j >= i - 2 && j <= i + 2) s += in[i * 64 + j];
  *out = s;
}
__global__ void computed_stores(float* out) {
  float s = *out;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; ++i) { s = s * s + 1; out[4 * i] = s; out[4 * i + 1] = s; }
}
