// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Macros of a header that is not read: after a lambda's captures, before a conversion, and as a statement.
#include <framework/macros.h>

template <class F> __global__ void each(F f) { f(0); }
void go() {
  each<<<1, 1>>>([=] LIB_LAMBDA (int i) { asm volatile("griddepcontrol.wait;"); }); //~ ptx-needs-newer-arch warning
  LIB_CHECK
  std::cout << "done" << std::endl;
}
struct Count { LIB_HOST_DEVICE operator int() const { return 1; } };
