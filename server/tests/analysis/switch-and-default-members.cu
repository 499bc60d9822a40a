// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// A switch that nothing gets past, and members with initialisers of their own.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
__global__ void k(int n) {
  switch (n) {
    case 0:
      return;
    case 1:
      return;
    default:
      return;
  }
  TOO_NEW;
}
}

namespace case2 {
__global__ void k(int n) {
  switch (n) {
    case 0:
      break;
    case 1:
      return;
    default:
      return;
  }
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
}

namespace case3 {
__global__ void k(int n) {
  switch (n) {
    case 0:
      return;
    case 1:
      return;
  }
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
}

namespace case4 {
__global__ void k(int n) {
  switch (n) {
    default:
      return;
    case 1:
      if (n > threadIdx.x) return;
  }
  TOO_NEW; //~ ptx-needs-newer-arch warning
}
}

namespace case5 {
struct O {
  bool v = false;
  bool w = true;
};
__global__ void k() {
  O o{};
  if (o.v) TOO_NEW;
  if (o.w) TOO_NEW; //~ ptx-needs-newer-arch warning
}
}

namespace case6 {
struct O {
  bool v = false;
};
__device__ void set(O& o) { o.v = threadIdx.x; }
__global__ void k() {
  O o{};
  set(o);
  if (o.v) TOO_NEW; //~ ptx-needs-newer-arch warning
}
}
