// flags: -cubin -arch=sm_80
// cuda: 12.4
template <int Pending> __device__ void wait_for_copies() {
  asm volatile("{ cp.async.wait_group %0 }" ::"n"(Pending)); //~ here
}

__global__ void drain() { wait_for_copies<0>(); }
