// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// `extern template` withholds a body that is not inline.
template <class T> struct Table { __device__ T find(T x); };
template <class T> __device__ T Table<T>::find(T x) { return x + 1; }
extern template struct Table<float>;
__global__ void look(float* out) { *out = Table<float>().find(*out); } //~ undefined-device-function warning
