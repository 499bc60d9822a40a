// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// An object that the library makes has its virtual functions compiled.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <memory>

template <int N> __global__ void k() {
  if (N == 1) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
struct Solver { virtual void run() = 0; virtual ~Solver() {} };
template <int N> struct Tiled : Solver { void run() override { k<N><<<1, 1>>>(); } };
std::unique_ptr<Solver> make() { return std::make_unique<Tiled<1>>(); }
