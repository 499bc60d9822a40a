// flags: -cubin -arch=sm_80
__global__ void stamp(unsigned* out) {
  asm volatile("mov.u64 %0, %%clock64;" : "=r"(*out)); //~ here
}
