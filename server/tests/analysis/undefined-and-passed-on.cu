// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
__device__ float relu(float);
__device__ float gelu(float);
__device__ float unused(float);
template <float (*F)(float)> __global__ void apply(float* p) { *p = F(*p); } //~ undefined-device-function warning
void run(float* p) { apply<relu><<<1, 1>>>(p); }
__global__ void keep(float (**table)(float)) { *table = gelu; } //~ undefined-device-function warning
using Activation = decltype(&unused);

// The body of a specialised class's method is not the primary template's.
template <class T> struct Limits { static __device__ T most(); };
template <> struct Limits<float> { static __device__ float most() { return 1e38f; } };
__global__ void defined(float* p) { *p = Limits<float>::most(); }
__global__ void undefined(long* p) { *p = Limits<long>::most(); } //~ undefined-device-function warning

struct Half { unsigned short bits; __host__ __device__ operator float() const; };
__global__ void widen(Half* h, float* p) { *p = *h; } //~ undefined-device-function warning
__global__ void copy(Half* h) { h[0] = h[1]; }

__device__ float soften(float);
#ifdef SOFTEN_IMPLEMENTATION
__device__ float soften(float x) { return x / 2; }
#endif
__global__ void switched_off(float* p) { *p = soften(*p); } //~ undefined-device-function info
