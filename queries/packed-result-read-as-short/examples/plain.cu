// flags: -cubin -arch=sm_90
// host: short(x + 1)
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = short(__vadd2(x, 0x00010001));  //~ here
}

// host: short(x + 3)
extern "C" __global__ void variable(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  const short low = __vadd2(0x00020003, x);  //~ here
  out[i] = low;
}
