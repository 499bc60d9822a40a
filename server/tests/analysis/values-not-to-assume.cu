// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda --expt-relaxed-constexpr
// Each of these looks like a case that is worked out, and has another answer.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <algorithm>
#include <functional>
#include <type_traits>

struct Abstract { [[noreturn]] __device__ virtual void run() { __trap(); } };
__global__ void overridden(Abstract* object) {
  object->run();
  TOO_NEW; //~ ptx-needs-newer-arch warning
}

__device__ inline void with_fallback(const int values[], const int* fallback) {
  if (!values) values = fallback;
  if (values) TOO_NEW; //~ ptx-needs-newer-arch warning
}
__global__ void reassigned(int* fallback) { with_fallback(nullptr, fallback); }

template <class T> struct Wrapper {
  __device__ Wrapper(T) {}
  __device__ void run() {
    if constexpr (sizeof(T) == 8) TOO_NEW; //~ ptx-needs-newer-arch warning
    else TOO_NEW;
  }
};
struct Derived : Wrapper<double> {
  __device__ void use() { Wrapper base(1); base.run(); }
};
__global__ void name_of_the_base(Derived derived) { derived.use(); }

struct Fixed { const int value; };
class Private { __device__ void operator()(int) const {} };
__global__ void constants() {
  if constexpr (std::max(1, 5, std::greater<int>{}) == 1) TOO_NEW; //~ ptx-needs-newer-arch info
  if constexpr (!std::is_trivially_default_constructible_v<Fixed>) TOO_NEW; //~ ptx-needs-newer-arch info
  if constexpr (!std::is_invocable_v<Private, int>) TOO_NEW; //~ ptx-needs-newer-arch info
  if constexpr (std::is_empty_v<Fixed>) TOO_NEW;
#if -1 > 0u
  TOO_NEW; //~ ptx-needs-newer-arch info
#endif
}
