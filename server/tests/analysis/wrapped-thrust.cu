// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 -DTHRUST_CUB_WRAPPED_NAMESPACE=lib
// Thrust inside a project's namespace, and the address of a vector's element.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <thrust/device_vector.h>
#include <thrust/for_each.h>

struct Sum {
  float value;
  __device__ void bump() { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ float get() const { TOO_NEW; return value; } //~ ptx-needs-newer-arch warning
};
struct Bump {
  template <class T> __device__ void operator()(T& x) const { x.bump(); }
};
void bump_all(lib::thrust::device_ptr<Sum> p, int n) { lib::thrust::for_each(p, p + n, Bump{}); }

template <class T> __global__ void unpack(T* in, float* out) {
  *out = in->get();
  if constexpr (!std::is_const_v<T>) TOO_NEW;
}
void unpack_all(const lib::thrust::device_vector<Sum>& in, float* out) {
  unpack<<<1, 1>>>(lib::thrust::raw_pointer_cast(&in[0]), out);
}
