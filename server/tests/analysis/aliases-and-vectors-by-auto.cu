// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/transform.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")
template <class Key> struct Slot {
  __device__ void clear() { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ void fill() { TOO_NEW; }
};
// The alias has the name of the template that it stands for.
template <class Key> struct Table { using Slot = Slot<Key>; };
template <class T> __global__ void reset(typename T::Slot* slots) { slots->clear(); }
template __global__ void reset<Table<int>>(Slot<int>*);

void scale(int n) {
  auto on_device = thrust::device_vector<int>(n);
  auto twice = [] __host__ __device__(int x) { TOO_NEW; return x * 2; }; //~ ptx-needs-newer-arch warning
  thrust::transform(on_device.begin(), on_device.end(), on_device.begin(), twice);
  auto on_host = thrust::host_vector<int>(n);
  auto thrice = [] __host__ __device__(int x) { TOO_NEW; return x * 3; };
  thrust::transform(on_host.begin(), on_host.end(), on_host.begin(), thrice);
}

struct Inner { __device__ void clear() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Outer { __device__ void clear() { TOO_NEW; } };
using type = Outer;
template <class T> struct Box { T held; };
struct Plain { using type = Inner; };
struct Boxed : Plain { using type = Box<type>; };
__global__ void unbox(Boxed::type* box) { box->held.clear(); }
