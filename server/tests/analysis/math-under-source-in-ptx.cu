// check: --cuda 12.1 -- -cubin -arch=sm_80 -std=c++17 -G -src-in-ptx --expt-relaxed-constexpr
// Only the toolkit's functions crash, and only in code that the device runs.
#include <algorithm>
#include <cassert>
#include <limits>

constexpr int on_host(int a) { return a > 0 ? abs(a) : 1; }
inline __host__ __device__ double on_both(double a) { return sqrt(a); }
int plan(int a) { return on_host(a) + on_both(a); }

namespace own {
template <class T> __device__ T pow(T base, T n) { return n ? base * base : 1; }
template <class T> __device__ T square(T x) { return pow(x, T(2)); }
}
template <int Width> __device__ void check() { assert(Width % 32 == 0); }

constexpr int on_device(int a) { return a > 0 ? abs(a) : 1; } //~ source-in-ptx-debug-math-call warning
__global__ void k(int* p) {
  p[0] = (std::numeric_limits<int>::max)();
  p[1] = std::max(p[2], p[3]);
  p[6] = own::square(p[7]);
  check<64>();
  p[4] = on_device(p[5]);
}
