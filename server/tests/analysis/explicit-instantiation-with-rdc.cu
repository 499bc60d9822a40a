// check: --cuda 12.4 -- -cubin -arch=sm_80 -std=c++17 -rdc=true
// With -rdc, an explicit instantiation emits device functions that nothing calls.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int N> struct Walk {
  __device__ void inside() { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ void outside();
  __device__ void forced();
  template <int M> __device__ void member();
};
template <int N> __device__ void Walk<N>::outside() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> __device__ __forceinline__ void Walk<N>::forced() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> template <int M> __device__ __inline__ void Walk<N>::member() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> __device__ void loose() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template struct Walk<1>;
template void Walk<2>::member<3>();
template __device__ void loose<1>();
