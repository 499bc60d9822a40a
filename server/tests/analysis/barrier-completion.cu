// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A library's object may call the functor that it holds, wherever it was made.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda/barrier>

struct Done {
  __device__ void operator()() const noexcept { TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void wait(cuda::barrier<cuda::thread_scope_block, Done>* barrier) { barrier->arrive_and_wait(); }
