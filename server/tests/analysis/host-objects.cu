// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Kernels that host code reaches through containers, smart pointers and unwritten calls.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <memory>
#include <vector>
#include <map>
#include <unordered_map>
#include <list>
#include <optional>
#include <variant>
#include <thread>
#include <functional>
#include <iostream>
#include <tuple>
#include <type_traits>
#include <cuda_fp16.h>

namespace case1 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct B {
  virtual void run() = 0;
};
template <class T>
struct M : B {
  virtual void go() = 0;
  void run() { go(); }
};
template <class T>
struct X : M<T> {
  void go() { k<T><<<1, 1>>>(); }
};
B* f() { return new X<int>; }
}

namespace case2 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct B {
  virtual ~B() {}
};
template <class T>
struct X : B {
  ~X() { k<T><<<1, 1>>>(); }
};
B* f() { return new X<int>; }
}

namespace case3 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
template <class T>
struct X : std::exception {
  const char* what() const noexcept {
    k<T><<<1, 1>>>();
    return 0;
  }
};
void f() { throw X<int>(); }
}

namespace case4 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct B {
  virtual void run() = 0;
};
template <class T>
struct X : B {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::vector<X<int>>& v) { v.emplace_back(); }
}

namespace case5 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct B {
  virtual void run() = 0;
};
template <class T>
struct X : B {
  void run() { k<T><<<1, 1>>>(); }
};
struct H {
  X<int> x;
  H();
};
H::H() {}
}

namespace case6 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct B {
  virtual void run() = 0;
};
template <class T>
struct X : B {
  void run() { k<T><<<1, 1>>>(); }
};
struct Y : X<int> {
  Y();
};
Y::Y() {}
}

namespace case7 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  X() { k<T><<<1, 1>>>(); }
};
struct H {
  X<int> x;
  H();
};
H::H() {}
}

namespace case8 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  X() { k<T><<<1, 1>>>(); }
};
struct H : X<int> {
  H(int);
};
H::H(int) {}
}

namespace case9 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  ~X() { k<T><<<1, 1>>>(); }
};
struct H {
  X<int> x;
  ~H();
};
H::~H() {}
}

namespace case10 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  X(int) { k<T><<<1, 1>>>(); }
};
void f(std::vector<X<int>>& v) { v.emplace_back(1); }
}

namespace case11 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  X(int) { k<T><<<1, 1>>>(); }
};
void f(std::optional<X<int>>& v) { v.emplace(1); }
}

namespace case12 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::map<int, X<int>>& m) {
  for (auto& [a, b] : m) b.run();
}
}

namespace case13 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::map<int, std::shared_ptr<X<int>>>& m) { m.at(1)->run(); }
}

namespace case14 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::unordered_map<int, X<int>>& m) {
  auto it = m.find(1);
  it->second.run();
}
}

namespace case15 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::list<X<int>>& m) { m.front().run(); }
}

namespace case16 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::vector<X<int>>& m) {
  for (auto i = m.begin(); i != m.end(); ++i) i->run();
}
}

namespace case17 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct B {
  virtual ~B() {}
};
template <class T>
struct X : B {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::shared_ptr<B> b) { std::dynamic_pointer_cast<X<int>>(b)->run(); }
}

namespace case18 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::variant<X<int>, int>& v) { std::get<X<int>>(v).run(); }
}

namespace case19 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::tuple<X<int>, X<char>>& v) {
  std::apply([](auto&... x) { (x.run(), ...); }, v);
}
}

namespace case20 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
template <class T>
struct X {
  void operator()() { k<T><<<1, 1>>>(); }
};
void f() { std::function<void()> g = X<int>(); }
}

namespace case21 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <class T>
struct X {
  void run() { k<T><<<1, 1>>>(); }
};
void f(std::weak_ptr<X<int>> w) {
  if (auto p = w.lock()) p->run();
}
}

namespace case22 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch info
}
template <class T>
struct X {
  ~X() { k<T><<<1, 1>>>(); }
};
X<int> make();
void g() { make(); }
}
