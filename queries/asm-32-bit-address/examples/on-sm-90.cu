// flags: -cubin -arch=sm_90
__global__ void count(unsigned* total) {
  asm volatile("red.global.add.u32 [%0], 1;" ::"r"((unsigned)(size_t)total)); //~ here
}
