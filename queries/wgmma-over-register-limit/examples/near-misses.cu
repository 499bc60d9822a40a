// flags: -cubin -arch=sm_90a
#define EIGHT(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), \
                 "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])

// It has 32 accumulators, and so needs 58 registers.
__device__ __forceinline__ void multiply(float* out, unsigned long long tiles) {
  float d[32] = {};
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, "
               "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %32, 1, 1, 1, 0, 0;"
               : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24) : "l"(tiles));
  for (int i = 0; i < 32; ++i) out[i] = d[i];
}

// 64 registers.
__global__ void __launch_bounds__(512, 2) fits(float* out, unsigned long long tiles) { multiply(out, tiles); }

// No multiprocessor holds so many threads, so the number of blocks is ignored.
__global__ void __launch_bounds__(1024, 4) ignored(float* out, unsigned long long tiles) { multiply(out, tiles); }

// The instance with few registers has no wgmma.
template <int Blocks> __global__ void __launch_bounds__(512, Blocks) either(float* out, unsigned long long tiles) {
  if (Blocks <= 2) multiply(out, tiles);
}
template __global__ void either<4>(float*, unsigned long long);
