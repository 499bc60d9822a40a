// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Ways to change a local variable in which no `=` follows its name.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

using IntRef = int&;
__device__ inline void by_alias(IntRef x) { x = threadIdx.x; }
template <class T> __device__ void by_argument(T x) { x = threadIdx.x; }
struct Reader {
  __device__ void operator>>(int& x) { x = threadIdx.x; }
  __device__ void operator()(int& x) { x = threadIdx.x; }
};
struct Count {
  int n;
  __device__ void operator|(int k) { n = k; }
  __device__ int operator&(int k) const { return n & k; }
  __device__ Count* operator->() { return this; }
};
struct Bits { unsigned low : 2; };

__global__ void k(int n, Reader reader, void (*pointer)(int&)) {
  { int a = 0; reinterpret_cast<float&>(a) = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; (unsigned&)a = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; int b = 0; (n ? a : b) = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; int& r{a}; r = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; int& r(a); r = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; IntRef r = a; r = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; [&r = a] { r = threadIdx.x; }(); if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; [&]() -> int& { return a; }() = n; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; by_alias(a); if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; by_argument<int&>(a); if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; reader >> a; if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; reader(a); if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { int a = 0; pointer(a); if (a) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { Count a{0}; a | n; if (a.n) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { Count a{0}; a->n = n; if (a.n) TOO_NEW; } //~ ptx-needs-newer-arch warning
  { Count a{0}; a & n; if (a.n) TOO_NEW; }
  { int a = 0; n = reinterpret_cast<const unsigned&>(a); if (a) TOO_NEW; }
  { const Bits a{3}; if (a.low == 0) TOO_NEW; }
  { const Bits a{4 + 0}; if (a.low == 0) TOO_NEW; } //~ ptx-needs-newer-arch info
}

struct Slot { int& value; };
template <class T> __device__ void store_id(T to) {
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(to)); //~ ptx-needs-newer-arch warning
}
__global__ void through_references(int* out) {
  store_id<int&>(out[0]);
  Slot slot{out[1]};
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(slot.value)); //~ ptx-needs-newer-arch warning
}
