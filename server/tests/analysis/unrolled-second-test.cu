// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A first `break` on a run-time value keeps the loop from being laid out.
__global__ void horner(const float* in, float* out, int n) {
  float s = *out;
#pragma unroll
  for (int i = 0; i < 4096; ++i) {
    if (i >= n) break;
    s = s * in[i] + 1;
  }
  *out = s;
}
