// flags: -c -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_75,code=sm_75
// The host code is written for the last architecture, which lacks the kernel too.
#if __CUDA_ARCH__ >= 800
__global__ void fast_path(float* data) { data[threadIdx.x] = 0; }
#endif
