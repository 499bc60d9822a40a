// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// What libraries write to check their arguments and their toolkit gives no gap.
#include <stdexcept>
#include <thrust/version.h>
#if !defined(THRUST_VERSION) || THRUST_VERSION < 101700
#error "Thrust is too old"
#endif

template <int N> __global__ void k() { asm volatile("griddepcontrol.wait;"); } //~ ptx-needs-newer-arch warning
void launch(int count) {
  count > 0 ? static_cast<void>(0) : throw std::logic_error{"at " __FILE__ ": no work"};
  int blocks = count > 99 ? throw 1 : count;
  blocks > 1 || (throw, 0);
  switch (count) { case 1: throw std::logic_error("one"); }
  k<1><<<blocks, 1>>>();
}
