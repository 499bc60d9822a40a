// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Code beside what the other files rule in or out, which must keep its verdict.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> __device__ __forceinline__ T forced(T x) { return x + 1; }
extern template __device__ int forced<int>(int);
template <class T> __device__ T own(T x) { TOO_NEW; return x + 1; } //~ ptx-needs-newer-arch warning
extern template __device__ int own<int>(int);
template __device__ int own<int>(int);
template <class T> struct Table { __device__ inline T find(T); __device__ T special(T); };
template <class T> __device__ T Table<T>::find(T x) { return x; }
template <> __device__ int Table<int>::special(int x) { return x; }
extern template struct Table<int>;
__global__ void instances(int* p) { *p = forced(*p) + own(*p) + Table<int>().find(*p) + Table<int>().special(*p); }

struct Moved { int v; __device__ Moved(int x) : v(x) {} __device__ Moved(Moved&& other) : v(other.v) {} };
__global__ void not_lent(int* p) {
  int mode = 0;
  Moved moved(mode);
  *p = moved.v;
  if (mode) TOO_NEW;
}

struct Part { __device__ Part() {} __device__ Part(const Part&); };
struct Whole { Part part; using Self = Whole; __device__ Whole() {} __device__ Whole(const Self&) {} };
struct Shape { __device__ virtual int area(); };
struct Handle { Shape* shape; __device__ Shape* operator->() { return shape; } };
typedef const int Constant;
__device__ int first(const Constant* p);
__global__ void defined(int* p, Handle handle) { Whole a; Whole b = a; *p = handle->area() + first(p); }
__device__ int first(Constant* p) { return *p; }

namespace a::detail { __device__ void start(int); __device__ inline void step() { TOO_NEW; } }
namespace b::detail {
__device__ void start();
__device__ inline void step() { TOO_NEW; } //~ ptx-needs-newer-arch warning
}
__device__ void b::detail::start() { step(); }
template <int N> struct Level {
  __device__ void go() {
    if (N == 1) TOO_NEW; //~ ptx-needs-newer-arch warning
    else TOO_NEW;
  }
};
struct Levels : Level<0>, Level<1> {};
__global__ void names() { b::detail::start(); Levels levels; levels.Level<1>::go(); }

__device__ inline void shadowed(float a) {
  auto inner = [&](float a) { if (a > 0.f) TOO_NEW; }; //~ ptx-needs-newer-arch warning
  if (a == 0.f) inner(threadIdx.x);
}
__global__ void kept(int* p) {
  const int& declared_in_a_block(int);
  shadowed(0.f);
  for (int s = 16; s > 0; s >>= 1) if (s == 3) TOO_NEW; //~ ptx-needs-newer-arch warning
  int entered = 0;
  if (*p) goto inside;
  if (false) { inside: entered = 1; }
  if (entered) TOO_NEW; //~ ptx-needs-newer-arch warning
}
