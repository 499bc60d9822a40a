// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// An algorithm that is given no functor uses the project's specialisation of its default one.
#include <thrust/device_vector.h>
#include <thrust/sort.h>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Key { int v; };
template <> struct thrust::less<Key> {
  __device__ bool operator()(Key a, Key b) const { TOO_NEW; return a.v < b.v; } //~ ptx-needs-newer-arch info
};
void order(thrust::device_vector<Key>& keys) { thrust::sort(keys.begin(), keys.end()); }
