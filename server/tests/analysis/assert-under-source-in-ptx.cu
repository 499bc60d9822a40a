// check: --cuda 12.1 -- -cubin -arch=sm_80 -G -src-in-ptx
// The front end keeps an `assert` that only the optimiser knows to hold.
#include <cassert>

__global__ void k() {
  const int constant = 4;
  assert(constant > 0);
  int variable = 4;
  assert(variable > 0); //~ source-in-ptx-debug-math-call warning
}
