// check: --cuda 12.8 -- -cubin -arch=sm_60 --extended-lambda -std=c++17
// A `__host__ __device__` lambda holds a pointer besides its captures.
struct Weights { float w[1022]; };
template <class F> __global__ void each(F f) { f(threadIdx.x); } //~ kernel-parameter-overflow error
void fill(Weights weights, float* out) {
  each<<<1, 32>>>([=] __host__ __device__(int i) { out[i] = weights.w[i]; });
}
