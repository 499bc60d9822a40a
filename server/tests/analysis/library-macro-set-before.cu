// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
#define CUB_PTX_ARCH 900
#include <cub/version.cuh>
__global__ void k() {
#if CUB_PTX_ARCH < 900
  asm volatile("griddepcontrol.wait;");
#endif
}
