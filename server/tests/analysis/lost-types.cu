// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A method that only a template calls, on an object whose type is lost in a library.
#include <cuda/std/span>

struct Split { __device__ void merge() { asm volatile("griddepcontrol.wait;"); } }; //~ ptx-needs-newer-arch info
template <class Iterator> __device__ void merge_first(Iterator first) { (*first).merge(); }
__global__ void merge_all(cuda::std::span<Split> splits) { merge_first(splits.begin()); }
