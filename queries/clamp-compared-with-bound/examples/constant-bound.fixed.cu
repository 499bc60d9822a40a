// flags: -cubin -arch=sm_90
// host: -1 if x >= 255 else max(x, 0)
extern "C" __global__ void saturated(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  const int level = max(0, min(x, 255));
  out[i] = int(__usad(level, 0, 0)) == 255 ? -1 : level;  //~ here
}

// host: y if x >= 7 else max(x, 0)
extern "C" __global__ void constant_first(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  x = max(min(7, x), 0);
  out[i] = 7 == int(__usad(x, 0, 0)) ? y : x;  //~ here
}
