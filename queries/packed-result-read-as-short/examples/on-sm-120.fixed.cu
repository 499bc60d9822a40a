// flags: -cubin -arch=sm_120
// wrong if: VIADD.16x2 \w+, \w+, 0x0\b
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = short(int(__usad(__vadd2(x, 0x00010001), 0, 0)));  //~ here
}
