// flags: -c -arch=sm_80
#if __CUDA_ARCH__ >= 700
__global__ void fast_path(float* data) { data[threadIdx.x] = 0; } //~ here
#endif
