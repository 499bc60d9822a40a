// flags: -cubin -arch=sm_90
// host: short(-short(x))
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x;
  const short* samples = reinterpret_cast<const short*>(in);
  short inverted = int(__usad(-samples[2 * i], 0, 0));  //~ here
  out[i] = inverted;
}

// host: short(-short(x))
extern "C" __global__ void cast(const int* in, int* out) {
  int i = threadIdx.x;
  const short* samples = reinterpret_cast<const short*>(in);
  out[i] = static_cast<short>(int(__usad(-samples[2 * i], 0, 0)));  //~ here
}
