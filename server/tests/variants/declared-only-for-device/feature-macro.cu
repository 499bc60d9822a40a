// flags: -c -arch=sm_80 -rdc=true
// cuda: 12.4
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define HAS_ASYNC_COPY 1
#else
#define HAS_ASYNC_COPY 0
#endif

namespace copy {
#if HAS_ASYNC_COPY
static __device__ unsigned pending; //~ here

template <class T> __global__ void stage(T* to) { to[threadIdx.x] = pending++; } //~ here
template __global__ void stage(float*);
#endif
}
