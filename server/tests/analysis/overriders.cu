// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// A method overrides without saying so, and a virtual base's member is hidden on every way to it.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <memory>
#include <variant>
#include <type_traits>

namespace case1 {
struct Defaults {
  static constexpr int order = 1;
};
struct Plain : virtual Defaults {};
template <int N>
struct Order : virtual Defaults {
  static constexpr int order = N;
};
template <class A, class B>
struct Options : A, B {};
template <class T>
__global__ void k() {
  if (T::order == 1)
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
void h() { k<Options<Plain, Order<2>>><<<1, 1>>>(); }
}

namespace case2 {
template <int N>
__global__ void step() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Engine {
  virtual void run() = 0;
};
template <int N>
struct Gpu : Engine {
  void run() { step<N><<<1, 1>>>(); }
};
template <int N>
struct Setup {
  operator Engine*() { return new Gpu<N>(); }
};
Engine* make() { return Setup<3>(); }
}

namespace case3 {
template <int N>
__global__ void step() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Engine {
  virtual void run() = 0;
};
template <int N>
struct Gpu : Engine {
  Gpu(int);
  void run();
};
template <int N>
Gpu<N>::Gpu(int) {}
template <int N>
void Gpu<N>::run() {
  step<N><<<1, 1>>>();
}
std::unique_ptr<Engine> make() { return std::make_unique<Gpu<3>>(1); }
}

namespace case4 {
template <int N>
__global__ void step() {
  TOO_NEW;
}
struct Engine {
  virtual void run() = 0;
};
template <int N>
struct Gpu : Engine {
  void run() {}
  void run(int) { step<N><<<1, 1>>>(); }
};
Engine* make() { return new Gpu<1>; }
}
