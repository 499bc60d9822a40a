// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Overloads that differ in what their parameters, or their objects, can bind.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda_fp16.h>
#include <thrust/complex.h>

template <class T, int N> struct Row { T v[N]; };
template <int I, class T, int N> __device__ void at(Row<T, N>&) { TOO_NEW; }
template <int I, class T, int N> __device__ void at(const Row<T, N>&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __device__ void keep(const Row<T, 2>&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __device__ void keep(Row<T, 2>&&) { TOO_NEW; }
__global__ void references(const Row<int, 2>* from, Row<int, 2>* to) { at<1>(*from); keep(*to); }

struct View {
  __device__ void slice() & { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ void slice() && { TOO_NEW; }
};
__global__ void objects(View view) { view.slice(); }

template <int N> __device__ void shape(const int (&)[N]) {
  if (N == 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
__global__ void bounds(int n) { shape({n, n}); }

// No second conversion leads from one class to another.
struct Line {};
struct ConstLine { __device__ ConstLine(Line) {} };
struct Grid {};
struct ConstGrid { __device__ ConstGrid(Grid) {} };
__device__ void copy(ConstLine) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void copy(ConstGrid) { TOO_NEW; }
__global__ void converted() { copy(Line{}); }

__device__ void grow(float) { TOO_NEW; }
__device__ void grow(__half) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void halves(__half* p) { grow(p[0] - p[1]); }

namespace math {
using thrust::norm;
template <class T> __device__ std::enable_if_t<std::is_floating_point<T>::value> norm(T) { TOO_NEW; }
}
__global__ void of_the_library(thrust::complex<float>* z, float* out) { *out = math::norm(*z); }

struct Pair { __device__ Pair(float, float) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Heap { __device__ void push(T) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__global__ void assigned(Pair* p) {
  *p = {1.f, 2.f};
  using Heap = Heap<float>;
  Heap heap;
  heap.push(1);
}
