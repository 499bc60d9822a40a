// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Patterns and overloads with a template template parameter.
#include <tuple>
#include <utility>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class...> struct List {};
template <class> struct Open { static __device__ void run() { TOO_NEW; } };
template <template <class...> class L, class... T> struct Open<L<T...>> { static __device__ void run() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning

template <class...> struct Join;
template <template <class...> class L, class... T> struct Join<L<T...>> { static __device__ void run() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <template <class...> class A, class... X, template <class...> class B, class... Y>
struct Join<A<X...>, B<Y...>> { static __device__ void run() { TOO_NEW; } };

template <class T, int N> struct Sized {};
template <class T, int N = 1> struct Defaulted {};
template <template <class, int> class> __device__ void take() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <template <class> class> __device__ void take() { TOO_NEW; }
template <template <class> class> __device__ void take_short() { TOO_NEW; } //~ ptx-needs-newer-arch warning

__device__ inline void walk(std::index_sequence<>) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <size_t I, size_t... Rest> __device__ void walk(std::index_sequence<I, Rest...>) {
  TOO_NEW; //~ ptx-needs-newer-arch warning
  walk(std::index_sequence<Rest...>{});
}

__global__ void k() {
  Open<List<>>::run();
  Open<std::tuple<int, char>>::run();
  Join<List<int, char>>::run();
  take<Sized>();
  take_short<Defaulted>();
  walk(std::make_index_sequence<2>{});
}
