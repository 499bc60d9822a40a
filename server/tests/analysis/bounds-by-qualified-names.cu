// check: --cuda 12.8 -- -dc -arch=sm_80 -std=c++17
inline __device__ __noinline__ void relax(double* p, int n) {
  double v[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) v[i] = p[i];
  for (int round = 0; round < n; ++round) {
#pragma unroll
    for (int i = 0; i < 48; ++i) v[i] = v[i] * v[(i + 7) % 48] + 1;
  }
#pragma unroll
  for (int i = 0; i < 48; ++i) p[i] = v[i];
}
struct Wide { static constexpr int kThreads = 1024; };
namespace narrow { constexpr int kThreads = 128; }
template <class Traits> __global__ void __launch_bounds__(Traits::kThreads) by_traits(double* p, int n) {
  relax(p, n); //~ callee-over-register-limit warning
}
template __global__ void by_traits<Wide>(double*, int);
__global__ void __launch_bounds__(narrow::kThreads) by_namespace(double* p, int n) { relax(p, n); }
__global__ void __launch_bounds__(Wide::kThreads) by_prototype(double* p, int n);
__global__ void by_prototype(double* p, int n) { relax(p, n); } //~ callee-over-register-limit warning
