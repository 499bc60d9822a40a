// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Code that is dropped for what a function, a literal or the platform says.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cub/version.cuh>

[[noreturn]] __device__ void die() { __trap(); __builtin_unreachable(); }
__attribute__((noreturn)) __device__ void fail(int);
__device__ void fail(int) { __trap(); __builtin_unreachable(); }
__device__ void fail(float) {}
__global__ void fatal(int n) {
  if (n == 1) {
    die();
    TOO_NEW;
  }
  if (n == 2) {
    fail(n);
    TOO_NEW;
  }
  fail(1.f);
  TOO_NEW; //~ ptx-needs-newer-arch warning
}

constexpr __device__ int lanes() {
#ifdef BUILD_FOR_HIP
  return 64;
#else
  return 32;
#endif
}
__global__ void platform() {
  if (lanes() == 32) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (lanes() == 64) TOO_NEW;
#if __GLIBC__ >= 2 && __cpp_if_constexpr >= 201606 && CUB_VERSION >= 200000
  TOO_NEW; //~ ptx-needs-newer-arch warning
#else
  TOO_NEW;
#endif
}

// What a literal holds is not worked out.
__device__ void named(const char* name) {
  if (name[0] == '_') TOO_NEW; //~ ptx-needs-newer-arch info
}
__global__ void literal() { named("x"); }

// Only the table of its class would need this method, and no object is made.
template <int N> __global__ void update() { TOO_NEW; } //~ ptx-needs-newer-arch info
template <int N> struct Sampler { virtual void run(); };
template <int N> void Sampler<N>::run() { update<N><<<1, 1>>>(); }
void step(Sampler<2>* sampler) { sampler->run(); }
