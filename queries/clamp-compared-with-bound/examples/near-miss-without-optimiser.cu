// flags: -cubin -arch=sm_90 -Xptxas -O0
// host: max(min(x, y), 0) == y
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(x, y), 0) == y;
}
