// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The optimiser folds a flag of an object whose other members it does not know.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Plan { bool fast; int n; };
__device__ inline void run(const Plan& plan) {
  if (!plan.fast) TOO_NEW; //~ ptx-needs-newer-arch info
}
struct Off { bool on; __device__ Off() { this->on = false; } };
struct Cell { union { int done; float raw; }; };
struct Tagged { union { int a; float b; }; int on; };

__global__ void k(int n, Cell* cells) {
  Plan fast{true, n};
  run(fast);
  if (!fast.fast) TOO_NEW; //~ ptx-needs-newer-arch info
  if (fast.n) TOO_NEW; //~ ptx-needs-newer-arch warning
  Off off;
  if (off.on) TOO_NEW;
  Cell cell = cells[n];
  if (cell.done) TOO_NEW; //~ ptx-needs-newer-arch warning
  const Tagged tagged{0, 1};
  if (tagged.on) TOO_NEW; //~ ptx-needs-newer-arch info
}
