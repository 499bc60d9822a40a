// flags: -cubin -arch=sm_90
// host: short(x + y)
extern "C" __global__ void variables(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = short(__vadd2(x, y));
}

// host: x + 1 & 0xffff
extern "C" __global__ void masked(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = __vadd2(x, 0x00010001) & 0xffff;
}

// host: short((x >> 16) + 1)
extern "C" __global__ void high_half(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = int(__vadd2(x, 0x00010001)) >> 16;
}
