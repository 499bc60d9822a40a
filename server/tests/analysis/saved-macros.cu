// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Macros that a pragma restores, or that a header of the toolkit defines.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda_fp8.h>

#define WIDTH 4
#pragma push_macro("WIDTH")
#undef WIDTH
#define WIDTH 8
#pragma pop_macro("WIDTH")

__global__ void kernel() {
  if (WIDTH == 4) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (WIDTH == 8) TOO_NEW;
#ifdef __CUDA_FP8_TYPES_EXIST__
  TOO_NEW; //~ ptx-needs-newer-arch warning
#else
  TOO_NEW;
#endif
}

#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#pragma pop_macro("__CUDA_ARCH__")
__global__ void predefined_again() {
#if __CUDA_ARCH__ >= 800
  TOO_NEW; //~ ptx-needs-newer-arch warning
#else
  TOO_NEW;
#endif
}
