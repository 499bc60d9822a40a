// flags: -cubin -arch=sm_90
// host: 0
extern "C" __global__ void optimised(const int* in, int* out) {
  int i = threadIdx.x;
  __shared__ volatile int counts[3];
  extern __shared__ __align__(128) char optimised_tile[];
  counts[0] = 0;
  unsigned address = __cvta_generic_to_shared(optimised_tile);
  asm volatile("" : "+r"(address));
  out[i] = address % 128 + counts[0];
}
