// flags: -cubin -arch=sm_100
#include <cuda/ptx>
__global__ void hand_over() {
  cuda::ptx::tcgen05_fence_before_thread_sync(); //~ here
}
