// flags: -cubin -arch=sm_80
#include <cuda/ptx>
__global__ void hand_over(float* x) {
  x[threadIdx.x] = 1.f;
#if __CUDA_ARCH__ >= 900
  cuda::ptx::fence_proxy_async(); //~ here
#else
  __trap();
#endif
}
