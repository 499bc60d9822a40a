// flags: -cubin -arch=sm_90a
// cuda: 12.4
#define FOUR(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])

template <int Groups, int Blocks>
__global__ void __launch_bounds__(Groups * 128, Blocks) gemm(unsigned* out, unsigned long long tiles) { //~ here
  unsigned d[16] = {};
  asm volatile("setmaxnreg.inc.sync.aligned.u32 96;");
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f16.f16.f16 "
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, %16, %16, 1, 1, 1, 0, 0;"
               : FOUR(0), FOUR(4), FOUR(8), FOUR(12) : "l"(tiles));
  for (int i = 0; i < 16; ++i) out[i] = d[i];
}

void multiply(unsigned* out) { gemm<3, 4><<<1, 384>>>(out, 0); }
