// check: --cuda 12.8 -- -cubin -arch=sm_80
// Most functions of the name `get` read no memory, but the one that the leaf calls does.
#define HOLDER(name) struct name { int v; __device__ int get() const { return v; } };
HOLDER(A) HOLDER(B) HOLDER(C) HOLDER(D) HOLDER(E) HOLDER(F) HOLDER(G)
__device__ __forceinline__ float get(const float* p, int i) { return p[i]; }
__device__ __forceinline__ float step0(float x, const float* p) { return get(p, int(x)) + x; }
__device__ __forceinline__ float step1(float x, const float* p) { return step0(step0(x, p), p); }
__device__ __forceinline__ float step2(float x, const float* p) { return step1(step1(x, p), p); }
__device__ __forceinline__ float step3(float x, const float* p) { return step2(step2(x, p), p); }
__device__ __forceinline__ float step4(float x, const float* p) { return step3(step3(x, p), p); }
__device__ __forceinline__ float step5(float x, const float* p) { return step4(step4(x, p), p); }
__device__ __forceinline__ float step6(float x, const float* p) { return step5(step5(x, p), p); }
__device__ __forceinline__ float step7(float x, const float* p) { return step6(step6(x, p), p); }
__device__ __forceinline__ float step8(float x, const float* p) { return step7(step7(x, p), p); }
__device__ __forceinline__ float step9(float x, const float* p) { return step8(step8(x, p), p); }
__device__ __forceinline__ float step10(float x, const float* p) { return step9(step9(x, p), p); }
__device__ __forceinline__ float step11(float x, const float* p) { return step10(step10(x, p), p); }
__device__ __forceinline__ float step12(float x, const float* p) { return step11(step11(x, p), p); }
__global__ void k(float* io) { *io = step12(*io, io); } //~ forceinline-fan-out warning
