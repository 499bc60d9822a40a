// flags: -cubin -arch=sm_80
// cuda: 13.5
#define UNARY(name, op) \
  __device__ unsigned name(unsigned x) { asm(op " %0, %0;" : "+r"(x)); return x; }

UNARY(exp2_of_half, "ex2.approx.f16") //~ here

__global__ void apply(unsigned* values) { values[threadIdx.x] = exp2_of_half(values[threadIdx.x]); }
