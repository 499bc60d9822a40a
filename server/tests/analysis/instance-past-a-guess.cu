// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A constructor that one uncertain way reaches may have other instances, on a way that was given up.
#include <type_traits>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Source { static __device__ void next() {} };
template <> struct Source<float> { static __device__ void next() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
template <class T> __global__ void draw(int*) { Source<T>::next(); }
template <class T> struct Job { Job() { draw<T><<<1, 1>>>(nullptr); } };
template <template <class> class J, class T, int N> void descend() {
  if constexpr (N > 0) descend<J, T, N - 1>();
  else J<T>{};
}
void run() {
  if constexpr (std::is_nothrow_destructible_v<int>) descend<Job, float, 12>();
  else Job<double>{};
}
