// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// A declaration under an unknown macro hides none that is certainly there.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
template <class T>
__device__ void f(T) {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
#ifdef FAST
__device__ void f(float) { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
__global__ void k() { f(1.f); }
}

namespace case2 {
template <class T>
__device__ void f(T) {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
#ifdef FAST
template <>
__device__ void f<float>(float) {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
#endif
__global__ void k() { f(1.f); }
}

namespace case3 {
template <class T>
struct S {
  __device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
};
#ifdef FAST
template <>
__device__ void S<float>::f() {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
#endif
__global__ void k() {
  S<float> s;
  s.f();
}
}

namespace case4 {
struct B {
  __device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
};
struct S : B {
#ifdef FAST
  __device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
};
__global__ void k() {
  S s;
  s.f();
}
}

namespace case5 {
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
namespace in {
#ifdef FAST
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
__global__ void k() { f(); }
}
}

namespace case6 {
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
struct S {
#ifdef FAST
  __device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
#endif
  __device__ void g() { f(); }
};
__global__ void k() {
  S s;
  s.g();
}
}

namespace case7 {
namespace a {
__device__ void f() { TOO_NEW; }
}
namespace b {
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch warning
}
#ifdef FAST
namespace n = a;
#else
namespace n = b;
#endif
__global__ void k() { n::f(); }
}

namespace case8 {
namespace a {
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
}
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
__global__ void k() {
#ifdef FAST
  using a::f;
#endif
  f();
}
}
