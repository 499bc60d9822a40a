// check: --cuda 12.9 -- -arch=sm_80
// A `while` whose first test fails is dropped.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int N> __global__ void never() { int i = 0; while (i < N) { TOO_NEW; ++i; } }
template __global__ void never<0>();

template <int N> __global__ void twice() { int i = 0; while (i < N) { TOO_NEW; ++i; } } //~ ptx-needs-newer-arch warning
template __global__ void twice<2>();

__device__ bool advance(int& i) { return ++i < 3; }
__global__ void changed_by_the_test() { int i = 0; while (advance(i) && i > 0) TOO_NEW; } //~ ptx-needs-newer-arch warning

__global__ void wrapped(int* p) { int i = 0xffffffff; while (i < 0) { TOO_NEW; i = *p++; } } //~ ptx-needs-newer-arch warning

// Nothing follows a loop that only `return` leaves.
__device__ void after_the_loop() { TOO_NEW; }
__global__ void endless(int* p) { for (int i = 0;; ++i) { if (p[i]) return; } after_the_loop(); }

__global__ void unsigned_test(int* p) { for (unsigned i = 0; i >= 0; ++i) { if (p[i]) return; } after_the_loop(); }

__global__ void inner_label(int* p) { for (int i = 0; i < 0; ++i) { if (p[i]) goto next; TOO_NEW; next: p[i] = 1; } }
