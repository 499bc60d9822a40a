// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
struct Params { const _Float16* in; float* out; };
__global__ void by_value(Params p) { *p.out = 1; } //~ float16-in-device-code warning
__global__ void only_passed_on(Params* p, Params** to) { *to = p; }
template <class F> __global__ void each(F f) { f(); }
void copy(_Float16* a, _Float16* b) {
  each<<<1, 1>>>([=] __device__ { b[0] = a[0]; }); //~ float16-in-device-code warning
}
