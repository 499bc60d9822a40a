// flags: -cubin -arch=sm_90
// host: max(min(x, y), 0) == y
extern "C" __global__ void intrinsic(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = __vimin_s32_relu(x, y) == y;  //~ here
}
