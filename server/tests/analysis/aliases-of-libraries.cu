// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A library is recognised behind an alias of its namespace or of its class.
#include <cub/device/device_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace backend = thrust::cuda;
struct Twice { __host__ __device__ float operator()(float x) const { TOO_NEW; return 2 * x; } }; //~ ptx-needs-newer-arch warning
void twice(float* p, cudaStream_t stream) { thrust::transform(backend::par.on(stream), p, p + 4, p, Twice()); }

struct Both { __host__ __device__ int operator()(int a, int b) const { TOO_NEW; return a & b; } }; //~ ptx-needs-newer-arch warning
void all(int* p, size_t& bytes) {
  using Reducer = cub::DeviceReduce;
  Reducer::Reduce(nullptr, bytes, p, p, 4, Both(), 1);
}
