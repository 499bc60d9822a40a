__global__ void listed(int* v) { asm("mov.b32 %[out], 1;" : [out] "=r"(*v)); }
__global__ void beside(int* v) { asm("mov.b32 %[out], 1;" : [out] "=r"(*v)); }  // deice: ignore[asm-named-operand] only built with clang
// deice: ignore[huge-unroll, asm-named-operand]
__global__ void below(int* v) { asm("mov.b32 %[out], 1;" : [out] "=r"(*v)); }
__global__ void own(unsigned* v) { asm("brev.b32 %[to], 1;" : [to] "=r"(*v)); }
