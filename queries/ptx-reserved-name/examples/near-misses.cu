// flags: -cubin
// Not on the device.
constexpr int WARP_SZ = 32;

// These are mangled.
namespace series {
__constant__ float A7;
}
__global__ void function_name(float* x) {
  __shared__ float inlined_at[WARP_SZ];
  inlined_at[threadIdx.x] = series::A7;
  __syncthreads();
  *x = inlined_at[0];
}
__device__ float A7(float x) { return x; }
