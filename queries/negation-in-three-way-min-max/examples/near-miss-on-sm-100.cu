// flags: -cubin -arch=sm_100
// wrong if: ^(?!.*(IABS|-R\d)).*VIMNMX3
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(max(x, -x), y);
}
