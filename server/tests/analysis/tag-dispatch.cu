// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Tags and traits that choose among functions, as libraries write them.
#include <iterator>
#include <thrust/complex.h>
#include <type_traits>
#include <vector>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Slow {};
struct Fast : Slow {};
struct Other {};
template <class Derived> struct Expression {};
struct Cursor {
  using value_type = int; using difference_type = long; using pointer = int*; using reference = int&;
  using iterator_category = std::bidirectional_iterator_tag;
};
template <class T, template <class...> class Store> struct Table { using Cells = Store<T>; };
namespace outer {
using Tag = Fast;
template <class> struct result_of {};
namespace inner {
using Tag = Tag;
namespace result_of { template <class T> struct make { using type = T; }; }
using Made = result_of::make<Tag>::type;
}
}

__device__ inline void step(std::input_iterator_tag) { TOO_NEW; }
__device__ inline void step(std::forward_iterator_tag) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void step(std::random_access_iterator_tag) { TOO_NEW; }

struct Solver { using Real = double; };
template <class S> __device__ void solve(typename S::Real, S = S()) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class S> __device__ void solve(typename S::Real, typename S::Real, S = S()) { TOO_NEW; }

__global__ void k(thrust::complex<float> z) {
  step(std::iterator_traits<Cursor>::iterator_category());
  solve(1.0, Solver());
  if constexpr (std::is_base_of_v<Expression<double>, double>) TOO_NEW;
  if constexpr (!std::is_convertible_v<Fast, Slow> || std::is_convertible_v<Fast, Other>) TOO_NEW;
  if constexpr (!std::is_same_v<outer::inner::Made, Fast>) TOO_NEW;
  if constexpr (!std::is_same_v<Table<int, std::vector>::Cells, std::vector<int>>) TOO_NEW;
  if constexpr (std::is_integral_v<decltype(z * z)>) TOO_NEW;
}
