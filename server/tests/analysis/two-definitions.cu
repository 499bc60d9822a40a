// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// Of the definitions in the branches of an `#if`, the one that is certainly on counts.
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
