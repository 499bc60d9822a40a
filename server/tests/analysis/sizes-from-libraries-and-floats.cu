// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20
#include <bit>
#include <cub/cub.cuh>
#include <variant>
#define USE(s) s[threadIdx.x] = out[0]; __syncthreads(); out[1] = s[threadIdx.y];
constexpr float kLoad = 0.75f;
constexpr int kRadii[] = {1, 2, 4, 8};
constexpr int kLoaded = static_cast<int>(9217 / kLoad), kFits = 9216 / kLoad, kScaled = (int)(1.5 * 8193);
constexpr int kListed = std::size(kRadii) * 3073, kRounded = std::bit_ceil(8193u);
constexpr int kWarps = CUB_MIN(999, CUB_MAX(4, CUB_QUOTIENT_CEILING(12289, CUB_PTX_WARP_THREADS)));
__global__ void loaded(float* out) { __shared__ float s[kLoaded]; USE(s) } //~ shared-memory-overflow error
__global__ void fits(float* out) { __shared__ float s[kFits]; USE(s) }
__global__ void scaled(float* out) { __shared__ float s[kScaled]; USE(s) } //~ shared-memory-overflow error
__global__ void listed(float* out) { __shared__ float s[kListed]; USE(s) } //~ shared-memory-overflow error
__global__ void rounded(float* out) { __shared__ float s[kRounded]; USE(s) } //~ shared-memory-overflow error
__global__ void warps(float* out) { __shared__ float s[kWarps * 32]; USE(s) } //~ shared-memory-overflow error
using Raw = std::aligned_storage_t<20, 8>;
__global__ void raw(Raw* out) { __shared__ Raw s[2049]; USE(s) } //~ shared-memory-overflow warning
struct Grid { float cells[9000]; };
__global__ void either(std::variant<float, Grid> field) {} //~ kernel-parameter-overflow error
