// check: --cuda 12.8 -- -cubin -arch=sm_90
__device__ inline int widened(const short* s) { return short(-s[threadIdx.x]); } //~ negated-short-widened warning
__device__ inline short kept(const short* s) { return short(-s[threadIdx.y]); }
__global__ void k(int* wide, short* s) { *wide = widened(s); *s = kept(s); }
