// flags: -cubin -arch=sm_90
// host: max(min(x, y), 0) == y
extern "C" __global__ void intrinsic(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = int(__usad(__vimin_s32_relu(x, y), 0, 0)) == y;  //~ here
}

// host: x >= 7
extern "C" __global__ void with_a_constant(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = int(__usad(__vimin_s32_relu(x, 7), 0, 0)) == 7;  //~ here
}
