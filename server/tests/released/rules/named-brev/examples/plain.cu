// flags: -ptx
__global__ void k(unsigned* v) { asm("brev.b32 %[to], 1;" : [to] "=r"(*v)); }  //~ here
