// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
#include <cuda/barrier>
__global__ void k() {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  cuda::device::barrier_expect_tx(ready, 16); //~ ptx-needs-newer-arch warning
  ready.arrive_and_wait();
}
