// check: --cuda 12.8 -- -c -gencode arch=compute_70,code=sm_70 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
// Each kernel reads the same in every pass. What it uses differs in the middle one, which must not take its answers from the first.
#define BAD asm volatile("mov.b32 %[out], 1;" : [out] "=r"(*v))

#if __CUDA_ARCH__ == 800
constexpr int kRows = 128;
constexpr bool kFast = true;
#else
constexpr int kRows = 8;
constexpr bool kFast = false;
#endif
constexpr int kCells = kRows * 128;

__global__ void tiled(float* out) {
  __shared__ float tile[kCells]; //~ shared-memory-overflow error
  tile[threadIdx.x] = out[0];
  __syncthreads();
  out[threadIdx.x] = tile[blockIdx.x];
}

template <bool Fast> __device__ void step(int* v) {
  if constexpr (Fast) BAD; //~ asm-named-operand warning
}
__global__ void stepped(int* v) { step<kFast>(v); }

namespace plain { __device__ inline void put(int* v) { *v = 1; } }
namespace tuned { __device__ inline void put(int* v) { BAD; } } //~ asm-named-operand warning
#if __CUDA_ARCH__ == 800
namespace chosen = tuned;
#else
namespace chosen = plain;
#endif
__global__ void aliased(int* v) { chosen::put(v); }
