// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Statements that the grammar reads as declarations, and declarations that it rejects.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda_fp8.h>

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

struct Handle { explicit operator bool() const { return true; } };
struct File : Handle {
  using Handle::operator bool;
  bool friend operator==(File, File) { return true; }
};
struct __CUDA_ALIGN__(8) Pair { int a, b; };
void* view(void* raw, double _Complex z) { return reinterpret_cast<_Complex float*>(raw); }
void put(unsigned bits, int used, int x) { if (x) (bits |= x << used, used += 1); }

struct Made { __device__ void use() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__device__ inline Made make(int n) { return {}; }
__global__ void temporary(int n) {
  Made&& kept(make(n));
  kept.use();
}

struct Probe { __device__ Probe(int) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__global__ void bodies(int n, int* p) {
  for (int i = 0; i < 3; ++i) Probe probe(n);
  while (--n) double unused = 1 + 2;
  if (n) delete p;
}
