// flags: -cubin -arch=sm_90
// host: sum(max(map(short, v[i:i + k])) >= short(v[i + k]) for k in range(1, 6))
extern "C" __global__ void loop(const int* in, int* out, int n) {
  int i = threadIdx.x, x = in[i];
  unsigned best = x;
  bool high = true, low = true;
  int kept = 0;
  for (int k = 1; k <= n; ++k) {
    best = __vibmax_s16x2(__usad(best, 0, 0), in[i + k], &high, &low);  //~ here
    kept += low;
  }
  out[i] = kept;
}

// host: (z <= 0 or x & 0xffff <= y & 0xffff) + 2 * (min(x & 0xffff, y & 0xffff) if z > 0 else x & 0xffff)
extern "C" __global__ void branch(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  unsigned best = x;
  bool high = true, low = true;
  if (z > 0) best = __vibmin_u16x2(__usad(best, 0, 0), y, &high, &low);  //~ here
  out[i] = low + 2 * (best & 0xffff);
}
