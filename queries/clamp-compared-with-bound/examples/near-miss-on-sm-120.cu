// flags: -cubin -arch=sm_120
// wrong if: VIMNMX\S*RELU \w+, P\d
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(x, y), 0) == y;
}
