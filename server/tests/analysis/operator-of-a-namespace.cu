// check: --cuda 12.9 -- -arch=sm_80
// The name before `::operator` is no class, and the user does not write it.
namespace units { struct Length {}; __device__ int operator+(Length, int); }
using namespace units;
__device__ int units::operator+(Length, int) { asm volatile("griddepcontrol.wait;"); return 1; } //~ ptx-needs-newer-arch warning
__global__ void add(Length length, int* out) { *out = length + 1; }
