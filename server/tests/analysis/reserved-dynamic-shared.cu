// check: --cuda 12.8 -- -cubin -arch=sm_80
__global__ void stage(float* out) {
  extern __shared__ float _[]; //~ ptx-reserved-name warning
  *out = _[threadIdx.x];
}
__global__ void unused() { extern __shared__ float WARP_SZ[]; }
namespace fit {
__global__ void mangled(float* out) {
  extern __shared__ float A7[];
  *out = A7[threadIdx.x];
}
}
