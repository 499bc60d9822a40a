// check: --cuda 12.1 -- -cubin -arch=sm_80 -std=c++17 -G -src-in-ptx --expt-relaxed-constexpr
// Only the toolkit's functions crash, and only in code that the device runs.
#include <algorithm>
#include <limits>

constexpr int on_host(int a) { return a > 0 ? abs(a) : 1; }
int plan(int a) { return on_host(a); }

constexpr int on_device(int a) { return a > 0 ? abs(a) : 1; } //~ source-in-ptx-debug-math-call warning
__global__ void k(int* p) {
  p[0] = (std::numeric_limits<int>::max)();
  p[1] = std::max(p[2], p[3]);
  p[4] = on_device(p[5]);
}
