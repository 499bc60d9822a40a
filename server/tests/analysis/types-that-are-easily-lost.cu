// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// A functor changes itself, and a vector's const, a counter's type or an initial value's decides a call.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <cuda_fp16.h>

namespace case1 {
struct O {
  int n = 0;
  __device__ void operator()(int k) { n += k; }
};
__global__ void k(int* p) {
  O o{};
  o(*p);
  if (o.n) TOO_NEW; //~ ptx-needs-newer-arch warning
}
}

namespace case2 {
struct V {
  __device__ virtual ~V() {}
};
struct C {
  V v;
  __device__ ~C() { TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void k(C** p) { *p = new C; }
}

namespace case3 {
struct B {
  __device__ virtual void operator()() = 0;
};
struct C : B {
  __device__ void operator()() { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
__global__ void k() {
  C c;
  c();
}
}

namespace case4 {
struct F {
  template <class T>
  __device__ void operator()(T) const {
    if constexpr (sizeof(T) == 8) {
      TOO_NEW; //~ ptx-needs-newer-arch warning
    }
  }
};
void h() { thrust::for_each_n(thrust::device, thrust::make_counting_iterator<long>(0), 5, F()); }
}

namespace case5 {
template <class T>
__global__ void k() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
void f(int*) {}
template <class T>
void f(const T*) {
  k<T><<<1, 1>>>();
}
void h(const thrust::device_vector<int>& v) { f(thrust::raw_pointer_cast(v.data())); }
}

namespace case6 {
struct F {
  template <class T, class U>
  __host__ __device__ T operator()(T a, U) const {
    if constexpr (sizeof(T) == 8) {
      TOO_NEW; //~ ptx-needs-newer-arch info
    }
    return a;
  }
};
double h(thrust::device_vector<float>& v) { return thrust::reduce(v.begin(), v.end(), 0.0, F()); }
}
