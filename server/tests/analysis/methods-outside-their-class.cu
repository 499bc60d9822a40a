// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A definition outside its class takes `__device__` from its own prototype, and from no overload.
#include <thrust/execution_policy.h>
#include <thrust/iterator/iterator_adaptor.h>
#include <thrust/reduce.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> __global__ void clear_all() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __global__ void copy_all() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> struct Bits {
  template <class Policy> void clear(Policy&& policy);
  __device__ void clear(int index);
  template <class U> void copy(U* from, int count);
  template <class U> __device__ void copy(U& from, int index);
  __device__ void flip(T index);
};
template <class T> template <class P> void Bits<T>::clear(P&& policy) { clear_all<T><<<1, 1>>>(); }
template <class T> template <class U> void Bits<T>::copy(U* source, int) { copy_all<T><<<1, 1>>>(); }
template <class V> __device__ void Bits<V>::flip(V index) { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Stream {};
void on_host(Bits<int> bits, int* from) { bits.clear(Stream{}); bits.copy<int>(from + 1, 2); }
__global__ void on_device(Bits<int> bits) { bits.flip(1); }

// Thrust calls this method, through a base that an alias hides.
template <class T> struct Twice;
template <class T> struct BaseOf { using type = thrust::iterator_adaptor<Twice<T>, T*, T, thrust::use_default, thrust::use_default, T>; };
template <class T> struct Twice : BaseOf<T>::type {
  __host__ __device__ T dereference() const;
};
template <class T> __host__ __device__ T Twice<T>::dereference() const { TOO_NEW; return 2 * *this->base(); } //~ ptx-needs-newer-arch warning
int sum(Twice<int> first) { return thrust::reduce(thrust::device, first, first + 4); }
