// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Each trait is false, for a reason that is not worked out.
#include <type_traits>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Holder { T held; };
struct OnlyTemporary { __device__ void operator()(int) const&& {} };
template <class Constant, class Functor> __global__ void kernel() {
  if constexpr (std::is_trivially_default_constructible_v<Constant>) TOO_NEW; //~ ptx-needs-newer-arch info
  if constexpr (std::is_invocable_v<Functor&, int>) TOO_NEW; //~ ptx-needs-newer-arch info
}
template __global__ void kernel<Holder<const int>, OnlyTemporary>();
