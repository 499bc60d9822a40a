// flags: -cubin -arch=sm_80
__global__ void peek(float* out) {
  __shared__ float tile[32];
  unsigned address = __cvta_generic_to_shared(tile);
  asm volatile("ld.volatile.f32 %0, [%1];" : "=f"(*out) : "r"(address)); //~ here
}
