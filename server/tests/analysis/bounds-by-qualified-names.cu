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

constexpr int kBlock = 1024;
template <int kBlock> __global__ void __launch_bounds__(kBlock) renamed(double* p, int n);
template <int B> __global__ void renamed(double* p, int n) { relax(p, n); }
template __global__ void renamed<128>(double*, int);

// ptxas fits a function that no other file can name to its callers.
#define RELAX { \
  double v[48]; \
  _Pragma("unroll") for (int i = 0; i < 48; ++i) v[i] = p[i]; \
  for (int round = 0; round < n; ++round) { \
    _Pragma("unroll") for (int i = 0; i < 48; ++i) v[i] = v[i] * v[(i + 7) % 48] + 1; \
  } \
  _Pragma("unroll") for (int i = 0; i < 48; ++i) p[i] = v[i]; \
}
static __device__ void own(double*, int);
inline __device__ __noinline__ void own(double* p, int n) RELAX
namespace { struct Hidden {}; }
template <class Tag> __device__ __noinline__ void tagged(double* p, int n) RELAX
__global__ void __launch_bounds__(1024) by_linkage(double* p, int n) {
  own(p, n);
  tagged<Hidden>(p, n);
  tagged<Wide>(p, n); //~ callee-over-register-limit warning
}

template <class T> __global__ void __launch_bounds__(1024) declared_first(T* p, int n);
template <class T> __global__ void declared_first(T* p, int n) {
  relax(p, n); //~ callee-over-register-limit warning
}
template __global__ void declared_first<double>(double*, int);
