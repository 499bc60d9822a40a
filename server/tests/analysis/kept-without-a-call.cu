// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20 -rdc=true
// What the compiler keeps though nothing runs it, and what it drops though it looks exported.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int N> __global__ void child() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <bool SPLITS> __global__ void parent() { if (SPLITS) child<1><<<1, 1>>>(); }
void run() { parent<false><<<1, 1>>>(); }

__attribute__((used)) static __device__ void kept() { TOO_NEW; } //~ ptx-needs-newer-arch warning

namespace { struct Hidden { __device__ void method(); }; }
__device__ void Hidden::method() { TOO_NEW; }

template <class T> __global__ void for_wide() { TOO_NEW; }
template <class T> __global__ void for_narrow() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> struct Runner {
  void wide() requires(sizeof(T) == 8) { for_wide<T><<<1, 1>>>(); }
  void narrow() requires(sizeof(T) == 4) { for_narrow<T><<<1, 1>>>(); }
};
template class Runner<int>;

__global__ void jumps_in(int* p) {
  if (*p) goto inside;
  if (false) {
  inside:
    TOO_NEW; //~ ptx-needs-newer-arch info
  }
}

struct Part { __device__ bool operator==(const Part&) const { TOO_NEW; return true; } }; //~ ptx-needs-newer-arch info
struct Whole { Part part; bool operator==(const Whole&) const = default; };
__global__ void compare(Whole a, Whole b, bool* p) { *p = a == b; }
