// flags: -cubin -arch=sm_100a
// cuda: 13.5
struct Options { int count; unsigned short scale; };

__device__ __forceinline__ unsigned short pack(float2 v, unsigned short by) {
  unsigned short bits;
  asm("cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.f32 %0, %1, %2, %3;" : "=h"(bits) : "f"(v.x), "f"(v.y), "h"(by)); //~ here
  return bits;
}

__global__ void encode(const float2* in, unsigned short* out, Options options) {
  out[threadIdx.x] = pack(in[threadIdx.x], options.scale);
}
