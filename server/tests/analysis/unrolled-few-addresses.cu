// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The copies read only a few places, so the loads merge.
__global__ void invariant(const float* gain, float* out) {
  float s = *out;
#pragma unroll
  for (int i = 0; i < 4096; ++i) s = s * gain[threadIdx.x] + 1;
  *out = s;
}
__global__ void cyclic(const float* key, float* out) {
  float s = *out;
#pragma unroll
  for (int i = 0; i < 4096; ++i) s = s * key[i & 7] + 1;
  *out = s;
}
__global__ void stepped(const float* in, float* out) {
  int from = 0;
  float s = *out;
#pragma unroll //~ huge-unroll warning
  for (int i = 0; i < 4096; ++i) s = s * in[from += 5] + 1;
  *out = s;
}
