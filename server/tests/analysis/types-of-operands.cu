// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// The alternatives of a variant, a literal's suffix and a half's lanes choose functions.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <memory>
#include <variant>
#include <type_traits>
#include <cuda_fp16.h>

namespace case1 {
struct A {
  __device__ float f() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
struct B {
  __device__ float f() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 0;
  }
};
struct C {
  __device__ float f() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
};
template <class T>
__global__ void k(T t, float* p) {
  *p = t.f();
}
void run(std::variant<A, B> v, float* p) {
  std::visit([&](auto& t) { k<<<1, 1>>>(t, p); }, v);
}
}

namespace case2 {
__device__ float make_scale(float x) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
  return x;
}
__device__ uint2 make_uint2(unsigned s) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
  return ::make_uint2(s, s);
}
__global__ void k(uint2* p) { *p = make_uint2(make_scale(2)); }
}

namespace case3 {
constexpr __host__ __device__ float operator""_r(long double v) { return v; }
__device__ void g(float) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void g(int) { TOO_NEW; }
__device__ void g(__half) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void k(half2 h) {
  g(0.5_r);
  g(h.y);
}
}

namespace case4 {
__device__ bool load(const float* p) { return *p > 0; }
__global__ void k(float* p) {
  bool ok = true;
  ok = ok && load(p);
  if (ok) TOO_NEW; //~ ptx-needs-newer-arch warning
}
}

namespace case5 {
#ifndef __VECTOR_TYPES_H__
__device__ void copy_of_header() { TOO_NEW; }
__global__ void other() { copy_of_header(); }
#endif
}
