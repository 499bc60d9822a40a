// flags: -cubin -arch=sm_120a
#define CONVERT(to, scale) \
  asm("cvt.rn.satfinite.scaled::n2::ue8m0.s2f6x2.f32 %0, %1, %2, %3;" : "=h"(to) : "f"(v.x), "f"(v.y), "h"(scale))

__global__ void quantize(const float2* in, ushort4* out, const unsigned short* scales, unsigned short scale) {
  float2 v = in[threadIdx.x];
  // Loaded for each thread.
  CONVERT(out[threadIdx.x].x, scales[threadIdx.x]);
  // Loaded once.
  CONVERT(out[threadIdx.x].y, *scales);
  // A literal.
  CONVERT(out[threadIdx.x].z, (unsigned short)127);
  // The parameter now differs between threads.
  scale += threadIdx.x;
  CONVERT(out[threadIdx.x].w, scale);
}
