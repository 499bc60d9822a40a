// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// A template asks whether an expression compiles. Where that is not known, both branches get infos.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <type_traits>

namespace case1 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(std::declval<T>() + std::declval<T>())>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<P>(); }
}

namespace case2 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(std::declval<T>()[0])>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<int>(); }
}

namespace case3 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(std::declval<T>().w)>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<float2>(); }
}

namespace case4 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(T::z)>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW; //~ ptx-needs-newer-arch warning
  else
    TOO_NEW;
}
struct P {};
__global__ void k() { go<float3>(); }
}

namespace case5 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, decltype(void(T::n))> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<P>(); }
}

namespace case6 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(T(1))>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW; //~ ptx-needs-newer-arch info
  else
    TOO_NEW; //~ ptx-needs-newer-arch info
}
struct P {};
__global__ void k() { go<P>(); }
}

namespace case7 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(std::declval<T>() == 1)>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<P>(); }
}

namespace case8 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(std::declval<T>() % 2)>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<float>(); }
}

namespace case9 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(++std::declval<T&>())>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<P>(); }
}

namespace case10 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::enable_if_t<(T::n > 1)>> : std::true_type {};
template <class T>
__device__ void go() {
  if ((has<T>::value))
    TOO_NEW;
  else
    TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct P {};
__global__ void k() { go<P>(); }
}

namespace case11 {
template <class T>
__device__ void go() {
  if ((std::is_fundamental_v<T>))
    TOO_NEW; //~ ptx-needs-newer-arch warning
  else
    TOO_NEW;
}
struct P {};
__global__ void k() { go<unsigned>(); }
}
