// check: --cuda 12.8
__global__ void k(int* v) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;");
#endif
  asm volatile("cp.async.wait_all;"); //~ ptx-needs-newer-arch info
  // True for every architecture of the release.
#if __CUDA_ARCH__ >= 200
  asm volatile("mov.b32 %[out], 1;" : [out] "=r"(*v)); //~ asm-named-operand warning
#endif
}

struct Huge { char bytes[40000]; };
struct Large { char bytes[5000]; };
__global__ void always(Huge huge) {} //~ kernel-parameter-overflow error
__global__ void below_sm_70(Large large) {} //~ kernel-parameter-overflow info

// Both passes declare this kernel, whichever way the flags decide its macro.
#if defined(__CUDACC_RDC__)
#define KERNEL __global__ void
#else
#define KERNEL static __global__ void
#endif
KERNEL idle(int* v) {
#if __CUDA_ARCH__ >= 700
  *v = 1;
#else
  *v = 2;
#endif
}
