// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The header is not read, so either alias may be meant, in a branch that may be off too.
#include <gnu/libc-version.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Wide { static __device__ void load() {} };
struct Narrow { static __device__ void load() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
#if USE_WIDE
using Key = Wide;
#else
using Key = Narrow;
#endif
template <class K> __global__ void kernel() { K::load(); }
void run() {
#if !SKIP
  kernel<Key><<<1, 1>>>();
#endif
}
