// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda --expt-relaxed-constexpr
// The standard library's traits of classes and functors, and its constant functions.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>

struct Plain { int a; float2 b; };
struct Preset { int a = 1; };
struct Owner { __device__ ~Owner() {} };
struct Holder { Owner owner; };
struct Tag {};
__global__ void classes() {
  if constexpr (std::is_trivial_v<Plain>) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (std::is_trivially_constructible_v<Preset>) TOO_NEW;
  if constexpr (std::is_trivially_copyable_v<Preset>) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (std::is_trivially_copyable_v<Holder>) TOO_NEW;
  if constexpr (std::is_trivially_destructible_v<Holder>) TOO_NEW;
  if constexpr (std::is_empty_v<Tag>) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (std::is_empty_v<Holder>) TOO_NEW;
  if constexpr (std::is_reference_v<Plain>) TOO_NEW;
  if constexpr (std::is_same_v<std::make_signed_t<unsigned>, int>) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (std::alignment_of_v<Plain> == 8) TOO_NEW; //~ ptx-needs-newer-arch warning
}

template <class F> __global__ void call(F f) {
  if constexpr (std::is_invocable_v<F, int>) TOO_NEW; //~ ptx-needs-newer-arch warning
  if constexpr (std::is_invocable_v<F, int, int>) TOO_NEW;
  if constexpr (std::is_invocable_v<Plain, int>) TOO_NEW;
}
void calls() { call<<<1, 1>>>([] __device__(int) {}); }

constexpr std::array<int, 3> SIZES{1, 2, 3};
using Joined = decltype(std::tuple_cat(std::declval<std::tuple<int>>(), std::declval<std::tuple<int, int>>()));
template <int N> __global__ void three() {
  if (N == 3) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
template <class T> struct Is { using type = T; };
void constants() {
  three<std::max({1, 3, 2})><<<1, 1>>>();
  three<std::clamp(7, 0, 3)><<<1, 1>>>();
  three<__builtin_popcount(7)><<<1, 1>>>();
  three<32 - __builtin_clz(7)><<<1, 1>>>();
  three<SIZES.size()><<<1, 1>>>();
  three<std::index_sequence<4, 5, 6>::size()><<<1, 1>>>();
  three<int(std::tuple_size<Joined>::value)><<<1, 1>>>();
  std::invoke([](auto is) { three<sizeof(typename decltype(is)::type)><<<1, 1>>>(); }, Is<char3>{});
}

// A specialisation for the project's class leaves the others to the library.
template <> struct std::numeric_limits<Plain> { static constexpr int digits = 1; };
__device__ void clip(float) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void clip(int) { TOO_NEW; }
__global__ void limits() { clip(std::numeric_limits<float>::max()); }
