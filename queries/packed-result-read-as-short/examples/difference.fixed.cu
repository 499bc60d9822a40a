// flags: -cubin -arch=sm_90
// host: short(x - y)
extern "C" __global__ void difference(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = (short)int(__usad(__vsub2(x, y), 0, 0));  //~ here
}

// host: short(-x)
extern "C" __global__ void negation(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = (short)int(__usad(__vneg2(x), 0, 0));  //~ here
}
