// flags: -cubin -arch=sm_90
// cuda: 13.5
template <int Count> __device__ void arm(void* barrier) {
  auto address = static_cast<unsigned>(__cvta_generic_to_shared(barrier));
  asm volatile("{\n\tmbarrier.init.b64 [ %0 ], %1;\n}" ::"r"(address), "n"(Count)); //~ here
}

__global__ void start() {
  __shared__ unsigned long long full;
  arm<128>(&full);
}
