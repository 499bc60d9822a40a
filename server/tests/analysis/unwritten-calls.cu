// check: --cuda 12.9 -- -arch=sm_80 -std=c++20 --expt-relaxed-constexpr
// nvcc compiles each marked function, though no call of it is written.
#include <algorithm>
#include <utility>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Key { int v; };
__device__ inline bool operator<(Key a, Key b) { TOO_NEW; return a.v < b.v; } //~ ptx-needs-newer-arch info
__global__ void largest(Key* p) { *p = std::max(p[1], p[2]); }

struct Sum { int v; };
__device__ inline Sum operator+(Sum a, Sum b) { TOO_NEW; return {a.v + b.v}; } //~ ptx-needs-newer-arch info
template <class... T> __device__ auto total(T... parts) { return (parts + ...); }
__global__ void add(Sum* p) { *p = total(p[0], p[1]); }

struct Id {
  int v;
  __device__ bool operator==(const Id& other) const { TOO_NEW; return v == other.v; } //~ ptx-needs-newer-arch warning
  __device__ int operator<=>(const Id& other) const { TOO_NEW; return v - other.v; } //~ ptx-needs-newer-arch warning
};
__global__ void compare(Id* p, int* out) { *out = (p[0] != p[1]) + (p[1] > p[2]); }

namespace rows {
struct Row { int* p; };
__device__ inline int* begin(Row row) { TOO_NEW; return row.p; } //~ ptx-needs-newer-arch warning
__device__ inline int* end(Row row) { return row.p + 4; }
}
__global__ void each(int* p) { for (int& it : rows::Row{p}) ++it; }

struct Box { int v; template <int> __device__ int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch info
template <> struct std::tuple_size<Box> { static constexpr size_t value = 1; };
template <size_t I> struct std::tuple_element<I, Box> { using type = int; };
__global__ void unpack(int* p) { auto [v] = Box{*p}; *p = v; }

struct Half {
  int v;
  __device__ friend Half operator*(float, Half h) { TOO_NEW; return h; } //~ ptx-needs-newer-arch warning
};
__global__ void twice(Half* p) { *p = 2.f * p[1]; }

__global__ void stages() {
  auto stage = []<int N>() { if constexpr (N == 1) TOO_NEW; }; //~ ptx-needs-newer-arch warning
  stage.template operator()<1>();
}

inline __device__ void handler() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void (*current)() = handler;
inline __device__ int unevaluated() { TOO_NEW; return 1; }
__global__ void dispatch(int* p) { current(); *p = noexcept(unevaluated()); }
