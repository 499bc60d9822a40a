// check: --cuda 12.8 -- -c -arch=sm_80 -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
struct Step { __host__ __device__ void operator()(int) const; };
void run(thrust::device_vector<int>& v) { thrust::for_each(v.begin(), v.end(), Step{}); }
