// check: --cuda 12.4 -- -cubin -arch=sm_80
// nvcc 12.4 compiles this file.
#include <stdint.h>

__global__ void k(int* p) {
#if __WORDSIZE != 64
  asm volatile("ld.global.s32 %0, [%1];" : "=r"(p[1]) : "r"(p));
#endif
#if UINTPTR_MAX <= 0xFFFFFFFFu
  asm volatile("ld.global.s32 %0, [%1];" : "=r"(p[1]) : "r"(p)); //~ asm-32-bit-address info
#endif
}

#if UINTPTR_MAX == UINT64_MAX
#define POINTER "l"
#else
#define POINTER "r"
#endif
__global__ void through_a_macro(int* p) {
  asm volatile("ld.global.s32 %0, [%1];" : "=r"(p[1]) : POINTER(p)); //~ asm-32-bit-address info
}
