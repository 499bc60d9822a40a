// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20
// Overloads that promotions, qualifiers, references or the toolkit's own functions decide.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

__device__ inline void promoted(unsigned char) { TOO_NEW; }
__device__ inline void promoted(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
enum Mask : unsigned { kAll };
__device__ inline void underlying(unsigned) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void underlying(int) { TOO_NEW; }
__device__ inline void mixed(float) { TOO_NEW; }
__device__ inline void mixed(double) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void tested(bool) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void tested(float) { TOO_NEW; }
__global__ void numbers(unsigned char c, float x) { promoted(~c); underlying(kAll); mixed(pow(x, 2.0)); tested(isnan(x)); }

__device__ inline void shift(void*) { TOO_NEW; }
__device__ inline void shift(const void*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void store(int*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void store(const int*) { TOO_NEW; }
template <class T> __device__ void read(T*) { TOO_NEW; }
template <class T> __device__ void read(const T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void keep(int&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void keep(int&&) { TOO_NEW; }
__device__ inline void take(const int&) { TOO_NEW; }
__device__ inline void take(int&&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void bindings(const int* in, int* out, int n) { shift(in); store(out); read(in); keep(n); take(n + 1); }

struct Slot {
  int n;
  __device__ int get() const { TOO_NEW; return n; } //~ ptx-needs-newer-arch warning
  __device__ int get() const volatile { TOO_NEW; return n; }
  __device__ int* find() { TOO_NEW; return &n; } //~ ptx-needs-newer-arch warning
  __device__ const int* find() const { return const_cast<Slot*>(this)->find(); }
};
__device__ inline void put(Slot& slot) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void put(volatile Slot& slot) { TOO_NEW; }
__global__ void slots(Slot* p, const Slot* q) { put(p[0]); p->n = p[1].get() + *q->find(); }

template <class T> struct Wide {
  __device__ void go() requires (sizeof(T) == 4) { TOO_NEW; }
  __device__ void go() requires (sizeof(T) == 8) { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
template <class T> __device__ T max(const T& a, const T& b) { TOO_NEW; return a > b ? a : b; }
template <class T> __device__ T min(const T& a, const T& b) { TOO_NEW; return a < b ? a : b; } //~ ptx-needs-newer-arch warning
__global__ void rivals(float* p, short* s) { Wide<double>().go(); *p = max(p[1], 1.f); *s = min(s[1], s[2]); }
