// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// `distance` reads no element, so the functor is not certain to run.
#include <thrust/device_vector.h>
#include <thrust/iterator/transform_iterator.h>
struct Negate {
  __host__ __device__ int operator()(int x) const { asm volatile("griddepcontrol.wait;"); return -x; } //~ ptx-needs-newer-arch info
};
long length(thrust::device_vector<int>& values) {
  auto first = thrust::make_transform_iterator(values.begin(), Negate{});
  return thrust::distance(first, first + 3);
}
