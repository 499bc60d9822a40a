// flags: -cubin -arch=sm_80
template <class T> __device__ void stage(T* to, const T* from) {
  unsigned address = __cvta_generic_to_shared(to);
  asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(sizeof(T))); //~ here
}

__global__ void load(const float2* in) {
  __shared__ float2 tile[32];
  stage(tile + threadIdx.x, in + threadIdx.x);
}
