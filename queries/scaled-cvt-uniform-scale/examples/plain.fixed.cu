// flags: -cubin -arch=sm_120a
__global__ void quantize(const float2* in, unsigned short* out, unsigned short scale) {
  float2 v = in[threadIdx.x];
  asm("cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.f32 %0, %1, %2, %3;" //~ here
      : "=h"(out[threadIdx.x]) : "f"(v.x), "f"(v.y), "h"([](unsigned short given) { volatile unsigned short held = given; return held; }(scale)));
}
