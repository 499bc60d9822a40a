// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Each of these alone makes ptxas fail.
__global__ void k(void* p, cudaEvent_t e, cudaPitchedPtr volume, cudaExtent extent, cudaMemcpy3DParms* copy) {
  size_t limit; cudaFuncCache cache; cudaSharedMemConfig banks;
  cudaMemcpy2DAsync(p, 4, p, 4, 4, 4, cudaMemcpyDeviceToDevice, 0); //~ device-runtime-without-rdc warning
  cudaMemcpy3DAsync(copy, 0); //~ device-runtime-without-rdc warning
  cudaMemset2DAsync(p, 4, 0, 4, 4, 0); //~ device-runtime-without-rdc warning
  cudaMemset3DAsync(volume, 0, extent, 0); //~ device-runtime-without-rdc warning
  cudaEventCreateWithFlags(&e, cudaEventDisableTiming); //~ device-runtime-without-rdc warning
  cudaEventRecordWithFlags(e, 0, 0); //~ device-runtime-without-rdc warning
  cudaEventDestroy(e); //~ device-runtime-without-rdc warning
  cudaDeviceGetLimit(&limit, cudaLimitStackSize); //~ device-runtime-without-rdc warning
  cudaDeviceGetCacheConfig(&cache); //~ device-runtime-without-rdc warning
  cudaDeviceGetSharedMemConfig(&banks); //~ device-runtime-without-rdc warning
  cudaGetParameterBuffer(8, 8); //~ device-runtime-without-rdc warning
}

struct OnlyHostFrees {
  void release(void* p) { cudaFree(p); }
  __device__ int size() const { return 1; }
};
struct BothFree {
  void release(void* p) { cudaFree(p); }
  __device__ void drop(void* p) { cudaFree(p); } //~ device-runtime-without-rdc warning
};
__global__ void methods(OnlyHostFrees a, BothFree b, int* p) { *p = a.size(); b.drop(p); }
