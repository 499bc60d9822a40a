// check: --cuda 12.8 -- -c -arch=sm_80 -std=c++17 --extended-lambda
#include <nv/target>
template <class F> __global__ void each(F f) { f(threadIdx.x); }
void one_sided(float* data, float gain) {
  each<<<1, 32>>>([=] __host__ __device__(int i) { //~ capture-depends-on-cuda-arch warning
    NV_IF_ELSE_TARGET(NV_IS_DEVICE, (atomicAdd(data + i, gain);), (data[i] += 1;))
  });
}
void two_sided(float* data, float gain, int start) {
  each<<<1, 32>>>([=] __host__ __device__(int i) {
    NV_IF_ELSE_TARGET(NV_IS_DEVICE, (atomicAdd(data + start, gain);), (data[start] += gain;))
  });
}

namespace library { namespace { int helper() { return 1; } } }
using namespace library; //~ ambiguous-anonymous-namespace warning
namespace { struct Local { __device__ void operator()(int) {} }; }
void with_local_class() { each<<<1, helper()>>>(Local{}); }
