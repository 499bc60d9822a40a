// flags: -ptx
__global__ void k(unsigned* v) { asm("brev.b32 %0, 1;" : "=r"(*v)); }
