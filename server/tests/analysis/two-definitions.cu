// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// Of the definitions in the branches of an `#if`, the one that is certainly on counts.
#include <cub/version.cuh>
#include <type_traits>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

__device__ inline void declared();
#ifdef USE_ROCM
__device__ inline int lane() { TOO_NEW; return 0; }
__device__ inline void declared() { TOO_NEW; }
template <class T> __device__ void fence(T) { TOO_NEW; }
#else
__device__ inline int lane() { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ inline void declared() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __device__ void fence(T) { TOO_NEW; } //~ ptx-needs-newer-arch warning
#endif

struct Warp {
#ifdef USE_ROCM
  __device__ void sync(int mask) { TOO_NEW; }
#else
  __device__ void sync(int lanes) { TOO_NEW; } //~ ptx-needs-newer-arch warning
#endif
};
__global__ void k(Warp warp) { declared(); fence(lane()); warp.sync(1); }

// An overload that may be off clashes with no other.
struct Loader {
  __device__ void load(int* from) { TOO_NEW; }
#if CUB_VERSION >= 300000
  __device__ void load(float* from) { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
  template <class T> __device__ std::enable_if_t<sizeof(T) == 4> store(T) { TOO_NEW; }
#if CUB_VERSION >= 300000
  template <class T> __device__ std::enable_if_t<sizeof(T) == 8> store(T) { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
};
__global__ void overloads(Loader loader, float* from) { loader.load(from); loader.store(1.0); }
