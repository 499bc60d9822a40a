// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// Valid code that the grammar rejects. None of it gives a gap or hides an instruction.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

__device__ void commas(int k, int m) { for (; k && (m = 0, k-- > 1);) TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ int step(int& m) { TOO_NEW; return m; } //~ ptx-needs-newer-arch warning
__device__ int more_commas(int k, int m) { return (m += step(m), k = m, k); }
__device__ void complement(int k) { ((~k) != (0)) ? (void)0 : __trap(); TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ long casts(int k, long (*f)(int)) { TOO_NEW; return long(k) + short(k) * unsigned(k); } //~ ptx-needs-newer-arch warning
__device__ void operands(int& k, int m) { asm volatile("add.s32 %0, %1, %2;" : "=r"(k) : "r"(m) "r"(k)); TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void all(int k) { commas(k, k); more_commas(k, k); complement(k); casts(k, nullptr); operands(k, k); }

template <int N> __global__ void sized() { if (N == 64) TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Launcher { template <int N> void operator()(int blocks); };
template <int N> void Launcher::operator()(int blocks) { sized<N><<<blocks, 1>>>(); }
template void Launcher::operator()<64>(int);

template <class T> struct Guard { __device__ ~Guard(); };
template <class T> __device__ Guard<T>::~Guard<T>() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void guarded() { Guard<int> guard; }

// Only their results tell these apart.
template <class T> __device__ inline T largest() { return 0; }
template <> __device__ inline int largest() { TOO_NEW; return 1; }
template <> __device__ inline float largest() { TOO_NEW; return 2; } //~ ptx-needs-newer-arch warning
__global__ void limits(float* out) { *out = largest<float>(); }

#define REGISTER "f"
__global__ void joined(float* x) { asm volatile("rcp.approx.f32 %0, %1;" : "=" REGISTER(*x) : REGISTER(x[1])); TOO_NEW; } //~ ptx-needs-newer-arch warning

struct Caster { template <class U> __device__ U as(U u) const { return u; } };
template <class C> __device__ int with_template_keyword(C c) { return c.template as(1); }
template <class T> struct Nest { T v; };
__device__ int from_conditional(bool first, const Nest<Nest<int>>* p) {
  const Nest<Nest<int>>& one(first ? p[0] : p[1]);
  return one.v.v;
}
template <class T, class F = auto(T)->bool> __device__ bool with_arrow_default(T v, F f) { return f(v); }

#include <cstdarg>
#include <stdexcept>
struct Counts { int rows, columns; };
struct Shown : private Counts {
  using Counts::rows, Counts::columns;
  Shown(int n) : Counts{n > 0 ? n : (throw std::range_error("rows")), 1} {}
  [[nodiscard]] constexpr friend bool operator==(const Shown&, int) { return true; }
};
const char* next_text(va_list list) { return va_arg(list, const char*); }
int in_order(int a, int b) { const int &low(a < b ? a : b), &high(a < b ? b : a); return high - low; }
