// check: --cuda 12.8 -- -cubin -arch=sm_60 --extended-lambda -std=c++17
// A constexpr local array is captured too.
template <class F> __global__ void each(F f) { f(threadIdx.x); } //~ kernel-parameter-overflow error
void fill(float* out) {
  constexpr float table[2000] = {1, 2};
  each<<<1, 32>>>([=] __device__(int i) { out[i] = table[i]; });
}
