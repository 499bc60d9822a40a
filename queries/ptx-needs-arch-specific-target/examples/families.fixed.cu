// flags: -fatbin -gencode arch=compute_90,code=sm_90 -gencode arch=compute_100f,code=sm_100f
__global__ void peak(float* v) {
#if defined(__CUDA_ARCH_FEAT_SM100_ALL) || __CUDA_ARCH_FAMILY_SPECIFIC__ == 1000 || (__CUDA_ARCH_FAMILY_SPECIFIC__ >= 1030 && __CUDA_ARCH_FAMILY_SPECIFIC__ <= 1070)
  asm volatile("redux.sync.max.f32 %0, %0, 0xffffffff;" : "+f"(v[threadIdx.x])); //~ here
#else
  __trap();
#endif
}
