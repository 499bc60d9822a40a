// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Statements that the grammar reads as declarations, and declarations that it rejects.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

__device__ inline int after_global(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ inline int factor(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ inline int in_lambda(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ int ready;
struct Vector {
  __device__ Vector operator*(int) const { TOO_NEW; return *this; } //~ ptx-needs-newer-arch warning
  __device__ void clear() { TOO_NEW; } //~ ptx-needs-newer-arch warning
};

template <class T> __device__ void forward(T& from) {
  T&& same(from);
  same.clear();
  if constexpr (__is_same(T, int&)) TOO_NEW;
  if constexpr (__is_same(T, Vector&)) TOO_NEW; //~ ptx-needs-newer-arch warning
}

__global__ void k(int n, Vector v, int* out) {
  ready && after_global(n);
  v * factor(n);
  forward<Vector&>(v);
  char before alignas(8)[16];
  char after[16] alignas(8);
  *out = n > [n](int x) { return in_lambda(x); }(before[n] + after[n]);
}
