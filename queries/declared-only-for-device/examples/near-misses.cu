// flags: -c -arch=sm_80
__global__ void declared(float* data);

#if __CUDA_ARCH__ >= 700
// The host pass has the prototype.
__global__ void declared(float* data) { data[threadIdx.x] = 0; }
// nvcc registers none of these.
__device__ float twice(float x) { return 2 * x; }
__device__ float thrice(float x);
__shared__ float tile[32];
template <class T> __global__ void unused(T* data) {}
template <class T> __device__ T zero;
#endif

// Each pass has one.
#ifdef __CUDA_ARCH__
__constant__ float weights[4] = {1, 3, 3, 1};
#else
float weights[4] = {1, 3, 3, 1};
#endif

// Only the body differs.
__global__ void guarded(float* data) {
#if __CUDA_ARCH__ >= 700
  data[threadIdx.x] = twice(weights[threadIdx.x % 4]);
#endif
}
