// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The toolkit's own functions are no templates, so they win where they fit as well.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> __device__ T atomicMin(T*, T v) { TOO_NEW; return v; }
template <class T> __device__ T atomicMax(T*, T v) { TOO_NEW; return v; } //~ ptx-needs-newer-arch warning
template <class T> __device__ T __shfl_xor_sync(unsigned, T v, int, int = 32) { TOO_NEW; return v; }
template <class T> __device__ T __ldg(const T* p) { TOO_NEW; return *p; }
__global__ void k(int* p, const int* q, float* f) {
  atomicMin(p, 3);
  atomicMax(f, 3.f);
  p[1] = __shfl_xor_sync(0xffffffff, p[2], 1) + __ldg(q);
}
