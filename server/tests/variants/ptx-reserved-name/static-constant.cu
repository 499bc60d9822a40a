// flags: -cubin -arch=sm_80
// cuda: 12.4
#define DEVICE_CONSTANT static __device__ const

DEVICE_CONSTANT int WARP_SZ = 32; //~ here

__global__ void lanes(int* out) { out[threadIdx.x] = threadIdx.x % WARP_SZ; }
