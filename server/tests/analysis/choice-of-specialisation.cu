// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Which specialisation of a class some arguments mean.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T, int N = 4> struct Tile { static __device__ void fill() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <> struct Tile<float> { static __device__ void fill() { TOO_NEW; } };

template <class A, class B, class... Rest> struct Among { static __device__ void find() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class A, class B> struct Among<A, B> { static __device__ void find() { TOO_NEW; } };

template <class T, int N> struct alignas(32) Data { static __device__ void size() { TOO_NEW; } };
template <int N> struct alignas(32) Data<bool, N> { static __device__ void size() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning

template <class... T> struct List {};
template <class L> struct Length;
template <class... T> struct Length<List<T...>> { static constexpr int value = sizeof...(T); };

namespace dense { template <class T> struct Matrix {}; }
namespace sparse { template <class T> struct Matrix {}; }
template <class T> __device__ void solve(dense::Matrix<T>) { TOO_NEW; }
template <class T> __device__ void solve(T) { TOO_NEW; } //~ ptx-needs-newer-arch warning

__global__ void k() {
  Tile<float, 8>::fill();
  Among<int, char, long>::find();
  Data<bool, 2>::size();
  solve(sparse::Matrix<int>{});
  if (Length<List<int, char>>::value == 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
