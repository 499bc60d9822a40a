// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A macro from a header that is not read stands for `__device__` if a kernel calls its function.
#include <framework/macros.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

FRAMEWORK_HOST_DEVICE inline void called() { TOO_NEW; } //~ ptx-needs-newer-arch warning
FRAMEWORK_HOST_DEVICE inline void only_on_host() { TOO_NEW; }
struct Tile { FRAMEWORK_DEVICE void load() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__global__ void k(Tile tile) { called(); tile.load(); }

struct OnDevice { FRAMEWORK_HOST_DEVICE void operator()(int) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct OnHost { FRAMEWORK_HOST_DEVICE void operator()(int) { TOO_NEW; } };
FRAMEWORK_API void run(int* values) {
  only_on_host();
  thrust::for_each(thrust::device, values, values + 4, OnDevice());
  thrust::for_each(thrust::host, values, values + 4, OnHost());
}

template <class T> struct Box {
  FRAMEWORK_DEVICE Box(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
  FRAMEWORK_DEVICE Box();
  FRAMEWORK_DEVICE void open();
};
template <class T> FRAMEWORK_DEVICE Box<T>::Box() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> void Box<T>::open() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void boxes() { Box<int> one(1), other; one.open(); }
