// flags: -cubin -arch=sm_120a
__global__ void hand_over() {
#if defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) || (__CUDA_ARCH_FAMILY_SPECIFIC__ >= 1000 && __CUDA_ARCH_FAMILY_SPECIFIC__ <= 1100)
  asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory"); //~ here
#else
  __trap();
#endif
  __syncthreads();
}
