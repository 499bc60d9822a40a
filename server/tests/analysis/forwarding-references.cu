// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The `T` of a `T&&` is a reference for an lvalue, and a plain type for a temporary.
#include <utility>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Kind { __device__ static void note() { TOO_NEW; } };
template <class T> struct Kind<T&> { __device__ static void note() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Kind<T&&> { __device__ static void note() { TOO_NEW; } };
template <class T> __device__ void note(T&&) { Kind<T>::note(); }

template <class T> struct Owned { __device__ static void note() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Owned<T&> { __device__ static void note() { TOO_NEW; } };
template <class T> __device__ void own(T&&) { Owned<T>::note(); }

__device__ inline void keep(int&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void keep(int&&) { TOO_NEW; }
template <class T> __device__ void keep_later(T&& value) { keep(std::forward<T>(value)); }

__device__ inline void take(int&) { TOO_NEW; }
__device__ inline void take(int&&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __device__ void take_later(T&& value) { take(static_cast<T&&>(value)); }

__global__ void k(int n) { note(n); own(1); keep_later(n); take_later(1); }
