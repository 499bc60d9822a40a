// deice: ignore-file[asm-named-operand]
__global__ void silent(int* v) { asm("mov.b32 %[out], 1;" : [out] "=r"(*v)); }
