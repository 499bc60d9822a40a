// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Structured bindings have the types of the members, and an alias may stand inside a path.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
namespace a {
__device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch warning
}
namespace q {
namespace al = a;
}
__global__ void k() { q::al::f(); }
}

namespace case2 {
struct A {
  __device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
struct P {
  A a;
  int n;
};
__global__ void k(P p) {
  auto [a, n] = p;
  a.f();
}
}

namespace case3 {
struct A {
  __device__ void f() { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
struct P {
  A a;
  int n;
};
__device__ P mk() { return P{}; }
__global__ void k() {
  auto [a, n] = mk();
  a.f();
}
}
