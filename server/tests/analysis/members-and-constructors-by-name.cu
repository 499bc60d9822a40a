// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Which base a member is taken from, whose complex a type is, and which constructor braces or = choose.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <complex>
#include <thrust/complex.h>
#include <type_traits>
#include <cuda_fp16.h>

namespace case1 {
template <int N>
__device__ void f() {
  if (N == 1)
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct A {
  enum { v = 1 };
};
struct B {
  enum { v = 2 };
};
struct C : A, B {
  using B::v;
};
__global__ void k() { f<C::v>(); }
}

namespace case2 {
template <int N>
__device__ void f() {
  if (N == 1)
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct A {
  using t = char;
};
struct B {
  using t = int;
};
struct C : A, B {
  using B::t;
};
__global__ void k() { f<sizeof(C::t)>(); }
}

namespace case3 {
template <int N>
__device__ void f() {
  if (N == 1)
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct S {
  static constexpr int v = 2;
};
template <class T>
struct S<std::complex<T>> {
  static constexpr int v = 1;
};
__global__ void k() { f<S<thrust::complex<float>>::v>(); }
}

namespace case4 {
template <int N>
__device__ void f() {
  if (N == 1)
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
__global__ void k() { f<std::is_same_v<std::complex<float>, thrust::complex<float>>>(); }
}

namespace case5 {
template <int N>
__device__ void f() {
  if (N == 1)
    TOO_NEW; //~ ptx-needs-newer-arch info
  else
    TOO_NEW; //~ ptx-needs-newer-arch info
}
struct S {
  __device__ S(std::initializer_list<int>) { f<2>(); }
  __device__ S(int, int) { f<1>(); }
};
__global__ void k() { S s{1, 2}; }
}

namespace case6 {
template <int N>
__device__ void f() {
  if (N == 1)
    TOO_NEW; //~ ptx-needs-newer-arch info
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct S {
  __device__ explicit S(int) { f<1>(); }
  __device__ S(long) { f<2>(); }
};
__global__ void k() { S s = 1; }
}
