// flags: -cubin -arch=sm_90
// host: -short(x)
extern "C" __global__ void not_cut(const int* in, int* out) {
  int i = threadIdx.x;
  const short* samples = reinterpret_cast<const short*>(in);
  out[i] = -samples[2 * i];
}

// host: short(-x)
extern "C" __global__ void computed(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = short(-x);
}

// host: -x & 0xffff
extern "C" __global__ void stored(const int* in, int* out) {
  int i = threadIdx.x;
  const short* samples = reinterpret_cast<const short*>(in);
  short* halves = reinterpret_cast<short*>(out);
  halves[2 * i] = -samples[2 * i];
  halves[2 * i + 1] = 0;
}

// host: short(-short(x))
extern "C" __global__ void to_float(const int* in, int* out) {
  int i = threadIdx.x;
  const short inverted = -reinterpret_cast<const short*>(in)[2 * i];
  const float level = inverted;
  out[i] = __float2int_rn(level);
}
