// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Kernels that need a function which they do not name.
struct Vec { float x, y; __device__ Vec(float x = 0, float y = 0); };
struct Ray { Vec origin; float length; };
struct Box { Vec low, high; };
struct Fixed { int raw; __device__ Fixed(float); __device__ operator float() const; };
__global__ void member(float* out) { Ray ray; *out = ray.origin.x; } //~ undefined-device-function warning
__global__ void braces(Box* out) { *out = Box{{1, 2}, out[1].low}; } //~ undefined-device-function warning
__global__ void table(Vec* out) { Vec corners[1] = {{1, 2}}; *out = corners[0]; } //~ undefined-device-function warning
__global__ void assigned(Fixed* out, float value) { *out = value; } //~ undefined-device-function warning
__global__ void root(const Fixed* in, float* out) { *out = sqrtf(*in); } //~ undefined-device-function warning
__global__ void copies(Box* boxes, Fixed* numbers) {
  boxes[0] = Box{{boxes[1].high}, boxes[1].low};
  numbers[0] = numbers[1];
}

#include <thrust/extrema.h>
struct Ordered { int raw; __device__ operator float() const; __device__ bool operator<(const Ordered& o) const { return raw < o.raw; } };
__global__ void larger(Ordered* all) { all[0] = thrust::max(all[1], all[2]); }
struct Weight { float value; __device__ Weight(float value = 0); __device__ Weight(int, int) : value(1) {} };
struct Edge { Weight weight{1, 2}; };
__global__ void initialised(float* out) { Edge edge; *out = edge.weight.value; }
