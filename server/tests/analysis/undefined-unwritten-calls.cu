// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Conversions, a braced return, a range's ends, and a class's own new and delete.
struct Fixed { int v; __device__ Fixed(float); __device__ Fixed(float, float); };
__device__ int raw(Fixed f) { return f.v; }
__global__ void a(float* out) { *out = raw(*out); } //~ undefined-device-function warning
__device__ Fixed ratio(float x) { return {x, x}; } //~ undefined-device-function warning
__global__ void b(float* out) { *out = ratio(*out).v; }
struct Range { __device__ float* begin(); __device__ float* end(); };
__global__ void c(Range range) { for (float& x : range) x = 1; } //~ undefined-device-function warning
struct Pooled { float x; __device__ static void* operator new(size_t); __device__ static void operator delete(void*); };
__global__ void d(Pooled** out) { *out = new Pooled; } //~ undefined-device-function warning
__global__ void e(Pooled* old) { delete old; } //~ undefined-device-function warning
