// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Overloads behind forwarders and template arguments, and captures that the host initialises.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <type_traits>
#include <memory>
#include <thrust/iterator/permutation_iterator.h>

namespace case1 {
template <class P>
using Force = P(P);
template <class P>
__device__ P spring(P x) {
  return x;
}
__device__ float spring(float x) {
  TOO_NEW; //~ ptx-needs-newer-arch info
  return x;
}
template <Force<float> f>
__global__ void k(float *p) {
  *p = f(*p);
}
void run(float *p) { k<spring><<<1, 1>>>(p); }
}

namespace case2 {
struct Buf {
  int *p;
  __host__ __device__ int *data() {
    TOO_NEW;
    return p;
  }
};
template <class F>
__global__ void k(F f) {
  f();
}
void run(Buf b) {
  k<<<1, 1>>>([v = b.data()] __device__() { *v = 1; });
}
}

namespace case3 {
template <class P>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <bool C, class T>
struct ViewT {
  ViewT() = default;
  template <bool D>
  ViewT(const ViewT<D, T> &) {}
};
template <class T>
using View = ViewT<true, T>;
template <class T>
struct Buffer {
  operator View<T>() const { return {}; }
};
struct Hash {
  template <class P = int>
  void detect(View<float> v, Buffer<int> &out, P &&p = {}) {}
  template <class P = int>
  void detect(int level, View<float> v, Buffer<int> &out, P &&p = {}) {
    k<P><<<1, 1>>>();
  }
};
void run(Hash h, int level, Buffer<float> b, Buffer<int> o) { h.detect(level, b, o); }
}

namespace case4 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Mul {
  __host__ __device__ double operator()(double a) const { return a * a; }
};
template <class F>
void dot(F) {
  using T = std::invoke_result_t<F, double>;
  if constexpr (!std::is_integral_v<T>) k<T><<<1, 1>>>();
}
void run() { dot(Mul{}); }
}

namespace case5 {
template <class Out>
__device__ void emit(Out o) {
  if constexpr (!std::is_same_v<Out, std::nullptr_t>) {
    TOO_NEW; //~ ptx-needs-newer-arch warning
  }
}
__global__ void k(int *p) { emit(p); }
}

namespace case6 {
using std::make_shared;
template <class T>
__global__ void k(T t) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Base {
  virtual void sum() = 0;
};
template <class T>
struct Forces : Base {
  void sum() override { k<<<1, 1>>>(T(0)); }
};
std::shared_ptr<Base> make() { return make_shared<Forces<int>>(); }
}

namespace case7 {
template <bool Flat, class P>
__global__ void k(P p) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Grid {
  int z;
  template <bool Flat, class P>
  void spread(const P &p, int n) const {
    k<Flat><<<n, 1>>>(p);
  }
  template <class... T>
  void spread(T... a) const {
    if (z == 1)
      spread<true>(a...);
    else
      spread<false>(a...);
  }
};
void run(Grid g, float *p) { g.spread(p, 4); }
}

namespace case8 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
int start() {
  k<T><<<1, 1>>>();
  return 0;
}
void run() {
  auto f = [n = start<int>()] __device__() { return n; };
}
}

namespace case9 {
template <class T>
struct Pool;
template <class T>
__device__ int operator<<(int, Pool<T>) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
  return 0;
}
template <class T>
struct Pool {
  friend __device__ int operator<< <T>(int, Pool);
};
__global__ void k(Pool<int> pool, int *out) { *out = 1 << pool; }
}
