// flags: -cubin -arch=sm_90a
// cuda: 12.4
template <int Count> __device__ void release_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;\n" ::"n"(Count)); //~ here
}

template <int Groups> __global__ void __launch_bounds__(384, 1) produce() { release_registers<108 / Groups>(); }

void start() { produce<3><<<1, 384>>>(); }
