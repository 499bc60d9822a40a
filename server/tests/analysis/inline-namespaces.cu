// check: --cuda 12.9 -- -arch=sm_80 -std=c++20
// The name of an inline namespace may be written or left out.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace lib {
inline namespace v2 {
struct Tag {};
__device__ inline void written() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void used() { TOO_NEW; } //~ ptx-needs-newer-arch warning
}
namespace v1 { __device__ inline void written() { TOO_NEW; } }
template <class T> struct Step { __device__ void run() {} };
template <> struct Step<v2::Tag> { __device__ void run() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
}
namespace lib::inline fast { __device__ inline void nested() { TOO_NEW; } } //~ ptx-needs-newer-arch warning

__global__ void names(lib::Step<lib::Tag> step) {
  using lib::v2::used;
  lib::v2::written();
  used();
  lib::nested();
  step.run();
}

namespace lib { inline namespace v2 { __device__ void outside(); } }
__device__ void lib::v2::outside() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void definitions() { lib::outside(); }
