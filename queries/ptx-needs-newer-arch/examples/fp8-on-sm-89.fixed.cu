// flags: -cubin -arch=sm_89
__global__ void quantise(const float2* in, unsigned short* out) {
#if __CUDA_ARCH__ >= 900
  asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(*out) : "f"(in->y), "f"(in->x)); //~ here
#else
  __trap();
#endif
}
