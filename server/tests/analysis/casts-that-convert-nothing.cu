// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Look-alikes of a conversion or of an overrider give no more than an info.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
template <class T>
struct A {
  __device__ operator bool() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
  __device__ bool operator!() const { return 1; }
};
__global__ void k(int* p) {
  A<int> a;
  *p = !a;
  *p = not a;
}
}

namespace case2 {
template <class T>
struct A {
  __device__ operator int() {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
};
template <class T>
struct B : A<T> {
  __device__ operator int() const { return 1; }
};
__global__ void k(int* p) {
  B<int> a;
  *p = a;
}
}

namespace case3 {
template <class T>
struct A {
  __device__ operator int() {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
  __device__ operator long() const { return 1; }
};
__global__ void k(int* p) {
  const A<int> a{};
  *p = a;
}
}

namespace case4 {
template <class T>
struct A {
  int v;
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
};
template <class To, class F>
__device__ To bit_cast(const F& f) {
  return *(const To*)&f;
}
__global__ void k(float* p) {
  A<int> a{1};
  *p = bit_cast<float>(a);
}
}

namespace case5 {
template <class T>
struct A {
  int v;
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
};
__global__ void k(float* p) {
  A<int> a{1};
  float r[2] = {1, 2};
  auto [x] = a;
  *p = x;
}
}

namespace case6 {
struct B {
  __device__ virtual void f(int*) {}
};
struct C : B {
  __device__ void f(const int*) { TOO_NEW; }
};
__global__ void k(B** p) { *p = new C; }
}

namespace case7 {
struct B {
  __device__ virtual void f(int&) {}
};
struct C : B {
  __device__ void f(int) { TOO_NEW; }
};
__global__ void k(B** p) { *p = new C; }
}

namespace case8 {
struct B {
  __device__ virtual void f() { TOO_NEW; } //~ ptx-needs-newer-arch info
};
struct L : virtual B {};
struct M0 : virtual B {
  __device__ void f() override {}
};
struct M1 : M0 {};
struct M : M1 {};
struct C : L, M {};
__global__ void k(B** p) { *p = new C; }
}

namespace case9 {
struct P {
  int a;
  static constexpr int s = 1;
  int : 3;
  float b;
};
__device__ void f(int) {}
__device__ void f(float) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void k(P p) {
  auto [x, y] = p;
  f(y);
}
}
