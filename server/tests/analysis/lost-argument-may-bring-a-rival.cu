// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The type of an argument is not known, so the nearest overload is not certain.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace sim {
__device__ float length(float2 a) { TOO_NEW; return a.x; } //~ ptx-needs-newer-arch info
}
__device__ float length(float3 a) { TOO_NEW; return a.x; } //~ ptx-needs-newer-arch info
namespace sim {
template <class T> __device__ auto first(T* p) { return __builtin_bit_cast(T, *p); }
__global__ void k(float3* p, float* out) { *out = length(first(p)); }
}
