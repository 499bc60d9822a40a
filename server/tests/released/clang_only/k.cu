__global__ void clang(int* v) { asm("mov.b32 %[out], 1;" : [out] "=r"(*v)); }
