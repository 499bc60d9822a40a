// flags: -cubin -arch=sm_90 -G
// host: 0
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x;
  __shared__ volatile int counts[3];
  extern __shared__ __align__(128) char plain_tile[];  //~ here
  counts[0] = 0;
  unsigned address = __cvta_generic_to_shared(plain_tile);
  asm volatile("" : "+r"(address));
  out[i] = address % 128 + counts[0];
}
