// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
__global__ void widths(unsigned long long* wide, unsigned* narrow) {
  asm volatile("atom.add.release.gpu.u64 %0, [%1], 1;" : "=r"(*narrow) : "l"(wide)); //~ asm-operand-width warning
  asm volatile("atom.add.release.gpu.u32 %0, [%1], 1;" : "=r"(*narrow) : "l"(wide));
  asm volatile("atom.global.add.L2::cache_hint.u32 %0, [%1], 1, %2;" : "=r"(*narrow) : "l"(wide), "l"(*wide));
  asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(*narrow) : "l"(*wide)); //~ asm-operand-width warning
  asm volatile("bar.sync %0, 128;" ::"l"(*wide)); //~ asm-operand-width warning
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0; }" ::"l"(*wide)); //~ asm-operand-width warning
  asm volatile("{ .reg .pred p; setp.eq.u64 p, %0, 0; }" ::"l"(*wide));
}
__global__ void addresses(unsigned barrier) {
  asm volatile("mbarrier.arrive.b64 _, [%0];" ::"r"(barrier)); //~ asm-32-bit-address warning
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier));
}
__global__ void votes(unsigned* count) {
  asm volatile("bar.red.popc.u32 %0, 16, 1;" : "=r"(*count)); //~ asm-constant-out-of-range warning
  asm volatile("bar.red.popc.u32 %0, 15, 1;" : "=r"(*count));
}
__global__ void semicolons(int* io) {
  asm volatile("mov.u32 %0, %%laneid // lane\n add.s32 %0, %0, 1;" : "=r"(*io)); //~ asm-missing-semicolon warning
  asm volatile("add.s32 %0, // the sum.of both\n %0, 1;" : "+r"(*io));
  asm volatile(".pragma \"a//b\";");
  asm volatile("add.cc.u32 %0, %0, %0" "addc.u32 %0, %0, 0;" : "+r"(*io)); //~ asm-missing-semicolon warning
}
__global__ void first_trip(float* io) {
#pragma unroll
  for (int i = 0; i < 4; ++i)
    if (i == 0) asm volatile(".reg .pred first; setp.gt.f32 first, %0, 0f00000000;" ::"f"(io[i]));
}
__global__ void even_trips(float* io) {
#pragma unroll
  for (int i = 0; i < 4; ++i)
    if (i % 2 == 0) asm volatile(".reg .pred even; setp.gt.f32 even, %0, 0f00000000;" ::"f"(io[i])); //~ asm-duplicate-definition warning
}
__device__ void load_rank(unsigned* to) { asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*to)); } //~ ptx-needs-newer-arch warning
__global__ void through_a_pointer(unsigned* out) { load_rank(out); }
__global__ void halving(float* io) {
  for (int offset = 16; offset > 0; offset >>= 1)
    asm volatile(".reg .pred half; setp.gt.f32 half, %0, 0f00000000;" ::"f"(io[offset])); //~ asm-duplicate-definition warning
}
#define TEXT(x) #x
#define NUMBER(x) TEXT(x)
#define LABEL asm volatile("L" NUMBER(__LINE__) ":")
__global__ void labels() {
  LABEL;
  LABEL;
}
__global__ void ballot(int* io) { *io = ::__ballot(*io); } //~ ptx-shfl-without-sync warning
