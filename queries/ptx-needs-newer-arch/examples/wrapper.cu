// flags: -cubin -arch=sm_80
#include <cuda/ptx>
__global__ void hand_over(float* x) {
  x[threadIdx.x] = 1.f;
  cuda::ptx::fence_proxy_async(); //~ here
}
