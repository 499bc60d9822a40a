// check: --cuda 12.9 -- -arch=sm_80
// Declarations of a library that keeps its definitions apart.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Bit { __device__ operator bool() const; };
template <class T> inline __device__ Bit<T>::operator bool() const { TOO_NEW; return true; } //~ ptx-needs-newer-arch warning
struct Flag {
  __device__ operator bool() const { return true; }
  __device__ bool is_off() const { return !operator bool(); }
};
__global__ void test(Bit<int> bit, Flag flag, int* out) { *out = bit && flag.is_off(); }

namespace library {
#ifdef ONLY_FOR_DOXYGEN
template <class T> __device__ void fill(T);
#endif
namespace barrier { template <class T> __device__ void fill(T) { TOO_NEW; } } //~ ptx-needs-newer-arch info
using namespace barrier;
}
__global__ void fill_one() { library::fill(1); }

#include <cstdint>
__device__ void set(std::int_least32_t) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void set(std::int_least64_t) { TOO_NEW; }
__global__ void set_one(int index) { set(index); }

// An exact fit wins over an overload whose type is not known.
#include <cuda/std/chrono>
__device__ void wait(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void wait(cuda::std::chrono::seconds::period) {}
__global__ void wait_one() { wait(1); }

// But not where `const` may decide.
struct Timer {
  __device__ void wait(long) const {}
  __device__ void wait(std::int_fast64_t) { TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void wait_for(Timer timer) { timer.wait(1L); }
