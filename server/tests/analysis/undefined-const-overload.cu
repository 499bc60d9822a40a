// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A definition that differs in `const` is of another function.
struct Ray { float t; };
__device__ float first(const float* p);
__device__ float first(float* p) { return *p; }
__device__ float length(const Ray& r);
__device__ float length(Ray& r) { return r.t; }
struct Row { float x; __device__ float& at(int); __device__ float at(int) const; };
__device__ float& Row::at(int) { return x; }
__global__ void a(const float* in, float* out) { *out = first(in); } //~ undefined-device-function warning
__global__ void b(const Ray* in, float* out) { *out = length(*in); } //~ undefined-device-function warning
__global__ void c(const Row* in, float* out) { *out = in->at(0); } //~ undefined-device-function warning
