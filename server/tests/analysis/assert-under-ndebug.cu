// check: --cuda 12.4 -- -cubin -arch=sm_80 -std=c++17 -DNDEBUG
// With NDEBUG, the argument of assert is not compiled.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cassert>
__device__ bool is_sound(int n) { TOO_NEW; return n > 0; }
__global__ void k(int* p) { assert(is_sound(*p)); *p = 1; }
