// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// Inlining folds the constants that operators are given, as it does a call's.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Bit {
  __device__ void operator=(bool value) { if (!value) TOO_NEW; }
  __device__ void operator[](int index) { if (index > 2) TOO_NEW; }
  __device__ void operator+=(int step) { if (step > 2) TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ void set(bool value = true);
};
__device__ void operator<<(Bit, int count) { if (count == 0) TOO_NEW; }
__device__ void Bit::set(bool value) { *this = value; }
__global__ void constants(Bit bit, Bit other) { bit.set(); bit[1]; bit += 3; other << 1; }

// A default is no argument where a pack may be one.
__device__ void wait(int first, bool waits = false) { if (waits) TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class... T> __device__ void forward(T... values) { wait(values...); }
__global__ void packs(bool waits) { forward(1, waits); }

// The C library's limits have a type, so they pick an overload.
#include <cfloat>
__device__ inline void bound(float) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void bound(double) { TOO_NEW; }
__global__ void limits() { bound(-FLT_MAX); }

// A default comes from the function's own prototype.
template <class T> struct Store { __device__ void put(T value, bool waits = false); __device__ void put(T* value, bool waits = true); };
template <class T> __device__ void Store<T>::put(T* value, bool waits) { if (waits) TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void defaults(Store<int> store, int* value) { store.put(value); }
