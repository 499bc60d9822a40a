// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The primary template's body is not the specialisation's.
template <class T> __device__ T root(T x) { return x; }
template <> __device__ double root<double>(double);
__global__ void a(double* out) { *out = root(*out); } //~ undefined-device-function warning
