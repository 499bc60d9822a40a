// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A definition under a qualified name is found from its declaration, and sees that one's namespace.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace lib {
__device__ inline void helper() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void other() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void third() { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Tool { __device__ void use(); struct Part; };
struct Late;
__global__ void kernel();
}
__device__ inline void helper() { TOO_NEW; }
__device__ inline void lib::Tool::use() { helper(); }
struct lib::Tool::Part { static __device__ void fit() { other(); } };
struct lib::Late { static __device__ void come() { third(); } };
__global__ void lib::kernel() { Tool().use(); Tool::Part::fit(); Late::come(); }

struct Plain { __device__ void run(); };
using Alias = Plain;
__device__ inline void Alias::run() { TOO_NEW; } //~ ptx-needs-newer-arch warning

template <class T, int N> struct Pack { __device__ void load(); };
template <> struct Pack<float, 1> { __device__ void load(); };
template <> struct Pack<float, 2> { __device__ void load(); };
__device__ inline void Pack<float, 1>::load() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void Pack<float, 2>::load() { TOO_NEW; }

template <class T> struct Made { __device__ Made(); };
template <> __device__ Made<int>::Made() { TOO_NEW; } //~ ptx-needs-newer-arch warning

__global__ void k() { Plain().run(); Pack<float, 1>().load(); Made<int> made; }
