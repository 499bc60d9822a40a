// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A function for both sides launches a kernel when the host calls it.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>

struct Clear { __device__ void operator()(int& item) { TOO_NEW; item = 0; } }; //~ ptx-needs-newer-arch warning
template <class T> __host__ __device__ void clear(T* p, int n) { thrust::for_each(thrust::device, p, p + n, Clear{}); }
void run(int* p) { clear(p, 4); }
