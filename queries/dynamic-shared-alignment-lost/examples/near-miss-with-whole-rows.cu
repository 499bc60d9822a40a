// flags: -cubin -arch=sm_90 -G
// host: 0
extern "C" __global__ void whole_rows(const int* in, int* out) {
  int i = threadIdx.x;
  __shared__ volatile int counts[32];
  extern __shared__ __align__(128) char whole_rows_tile[];
  counts[0] = 0;
  unsigned address = __cvta_generic_to_shared(whole_rows_tile);
  asm volatile("" : "+r"(address));
  out[i] = address % 128 + counts[0];
}
