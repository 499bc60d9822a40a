// check: --cuda 12.8
// With no architecture, neither value of a constant may be trusted.
#if __CUDA_ARCH__ >= 800
constexpr int kCount = 1000;
constexpr float kScale = 0.5f;
#else
constexpr int kCount = 20000;
constexpr float kScale = 2.f;
#endif
constexpr int kScaled = 10000 * kScale;
#define USE(s) s[threadIdx.x] = out[0]; __syncthreads(); out[1] = s[threadIdx.y];
__global__ void counted(float* out) { __shared__ float s[kCount]; USE(s) } //~ gap
__global__ void scaled(float* out) { __shared__ float s[kScaled]; USE(s) } //~ gap
