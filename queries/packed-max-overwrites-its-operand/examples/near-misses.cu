// flags: -cubin -arch=sm_90
// host: sum(max(map(short, v[i:i + k])) >= short(v[i + k]) for k in range(1, 6))
extern "C" __global__ void unrolled(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  unsigned best = x;
  bool high = true, low = true;
  int kept = 0;
#pragma unroll
  for (int k = 1; k <= 5; ++k) {
    best = __vibmax_s16x2(best, in[i + k], &high, &low);
    kept += low;
  }
  out[i] = kept;
}

// host: sum(max(map(short, v[i:i + k])) <= short(v[i + k]) for k in range(1, 6))
extern "C" __global__ void second_operand(const int* in, int* out, int n) {
  int i = threadIdx.x, x = in[i];
  unsigned best = x;
  bool high = true, low = true;
  int kept = 0;
  for (int k = 1; k <= n; ++k) {
    best = __vibmax_s16x2(in[i + k], best, &high, &low);
    kept += low;
  }
  out[i] = kept;
}
