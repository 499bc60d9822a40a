// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// The usual tests for a member find none where there is none.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <type_traits>

namespace case1 {
template <class T>
struct has {
  template <class U, U>
  struct Check;
  template <class C>
  static std::true_type test(Check<void (C::*)(), &C::init> *);
  template <class C>
  static std::false_type test(...);
  static constexpr bool value = decltype(test<T>(0))::value;
};
template <class T>
__device__ void go() {
  if constexpr (has<T>::value) {
    TOO_NEW;
  } else {
    TOO_NEW; //~ ptx-needs-newer-arch warning
  }
}
struct Plain {};
struct Full {
  __device__ void init() {}
};
__global__ void k() { go<Plain>(); }
}

namespace case2 {
template <class T>
struct has_init {
  template <class C>
  static std::true_type test(decltype(&C::init));
  template <class C>
  static std::false_type test(...);
  static constexpr bool value = decltype(test<T>(0))::value;
};
template <class T>
__device__ void go() {
  if constexpr (has_init<T>::value) {
    TOO_NEW;
  } else {
    TOO_NEW; //~ ptx-needs-newer-arch warning
  }
}
struct Plain {};
struct Full {
  __device__ void init() {}
};
__global__ void k() { go<Plain>(); }
}

namespace case3 {
template <class T>
struct has {
  template <class C, class = decltype(&C::init)>
  static std::true_type test(int);
  template <class C>
  static std::false_type test(...);
  static constexpr bool value = decltype(test<T>(0))::value;
};
template <class T>
__device__ void go() {
  if constexpr (has<T>::value) {
    TOO_NEW;
  } else {
    TOO_NEW; //~ ptx-needs-newer-arch warning
  }
}
struct Plain {};
struct Full {
  __device__ void init() {}
};
__global__ void k() { go<Plain>(); }
}

namespace case4 {
template <class T>
__device__ void go(T &t, decltype(&T::init)) {
  TOO_NEW;
}
template <class T>
__device__ void go(T &t, ...) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Plain {};
struct Full {
  __device__ void init() {}
};
__global__ void k(Plain p) { go(p, 0); }
}

namespace case5 {
template <class T, class = void>
struct has : std::false_type {};
template <class T>
struct has<T, std::void_t<decltype(&T::init)>> : std::true_type {};
template <class T>
__device__ void go() {
  if constexpr (has<T>::value) {
    TOO_NEW;
  } else {
    TOO_NEW; //~ ptx-needs-newer-arch warning
  }
}
struct Plain {};
struct Full {
  __device__ void init() {}
};
__global__ void k() { go<Plain>(); }
}

namespace case6 {
template <class T>
struct has_init {
  template <class C>
  static char test(decltype(&C::init));
  template <class C>
  static long test(...);
  static constexpr bool value = sizeof(test<T>(0)) == 1;
};
template <class T, bool = has_init<T>::value>
struct Call {
  static __device__ void go() { TOO_NEW; }
};
template <class T>
struct Call<T, false> {
  static __device__ void go() { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
struct Plain {};
struct Full {
  __device__ void init() {}
};
__global__ void k() { Call<Plain>::go(); }
}
