// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A method that only a template calls, on an object whose type is lost in a library.
#include <cuda/std/span>

struct Split { __device__ void merge() { asm volatile("griddepcontrol.wait;"); } }; //~ ptx-needs-newer-arch info
template <class Iterator> __device__ void merge_first(Iterator first) { (*first).merge(); }
__global__ void merge_all(cuda::std::span<Split> splits) { merge_first(splits.begin()); }

// The type that is lost would choose between a general function and a better one.
namespace generic { template <class T> __device__ void join(T) {} }
namespace gpu {
struct Part {};
__device__ inline void join(Part) { asm volatile("griddepcontrol.wait;"); } //~ ptx-needs-newer-arch info
}
__global__ void join_first(cuda::std::span<gpu::Part> parts) { using generic::join; join(*parts.begin()); }

// A `using` alone calls nothing.
namespace generic { __device__ inline void split(int) { asm volatile("griddepcontrol.wait;"); } }
__global__ void only_names() { using generic::split; }
