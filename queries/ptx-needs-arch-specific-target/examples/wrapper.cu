// flags: -cubin -arch=sm_90
#include <cuda/ptx>
__global__ void retarget(void* map, void* data) {
  cuda::ptx::tensormap_replace_global_address(cuda::ptx::space_global, map, data); //~ here
}
