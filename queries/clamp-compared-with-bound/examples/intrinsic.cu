// flags: -cubin -arch=sm_90
// host: max(min(x, y), 0) == y
extern "C" __global__ void intrinsic(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = __vimin_s32_relu(x, y) == y;  //~ here
}

// host: x >= 7
extern "C" __global__ void with_a_constant(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = __vimin_s32_relu(x, 7) == 7;  //~ here
}
