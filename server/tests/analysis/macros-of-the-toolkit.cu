// check: --cuda 12.9 -- -cubin -arch=sm_80 -std=c++20
#include <cub/cub.cuh>
#define TOO_NEW asm volatile("griddepcontrol.wait;")
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define HAS_CLUSTERS
#endif
__global__ void k() {
#ifdef HAS_CLUSTERS
  TOO_NEW;
#endif
#if CUB_PTX_ARCH < 700
  TOO_NEW;
#endif
#if defined(__has_cpp_attribute) && __has_cpp_attribute(no_unique_address)
  TOO_NEW; //~ ptx-needs-newer-arch warning
#endif
  // CUB includes cuda.h in some releases only.
#if CUDA_VERSION >= 9000
  TOO_NEW; //~ ptx-needs-newer-arch info
#endif
}

#if defined(__INTELLISENSE__) && !defined(__CUDA_ARCH__)
#define __CUDACC__
#endif
#if __CUDA_ARCH__ >= 900
#ifndef USE_EARLY_LAUNCH
#define USE_EARLY_LAUNCH 1
#endif
#endif
__global__ void after_defaults() {
#ifdef __CUDACC__
  TOO_NEW; //~ ptx-needs-newer-arch warning
#endif
#if USE_EARLY_LAUNCH
  TOO_NEW; //~ ptx-needs-newer-arch info
#endif
}
__global__ void shuffles_as_cub_does() {
#ifndef CUB_USE_COOPERATIVE_GROUPS
  TOO_NEW; //~ ptx-needs-newer-arch info
#endif
}
