// flags: -c -arch=sm_80
#ifdef __CUDA_ARCH__
__constant__ float weights[4] = {1, 3, 3, 1}; //~ here
#endif
