// check: --cuda 12.9 -- -cubin -arch=sm_80 -std=c++17 --expt-relaxed-constexpr
// What is not modelled exactly is unknown. nvcc 12.9 compiles the lines that have a warning, and no
// line that has no mark.
#include <type_traits>
#include <vector>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace arithmetic {
enum Wide : unsigned { kOne = 1 };
enum { kFour = 4 };
template <unsigned Mask, int N> __global__ void k() {
  if (Mask == ~0u) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (Mask != -1) TOO_NEW;
  if (N - 1u < 8u) TOO_NEW;
  if (N - 8 < sizeof(int)) TOO_NEW;
  if (N - 8 < 0 && kFour - 8 < 0) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (kOne - 2 < 0) TOO_NEW;
  if (Mask + 1 == 0 && Mask + 1ull != 0) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (-1u >> 31 != 1) TOO_NEW;
}
template __global__ void k<0xffffffffu, 0>();
}

namespace constness {
template <class T> struct Traits { static constexpr int kind = 0; };
template <> struct Traits<float> { static constexpr int kind = 1; };
template <class T> struct Traits<const T> { static constexpr int kind = 2; };
template <class T> struct Traits<const T*> { static constexpr int kind = 3; };
struct Params { const float* in; float* out; float local[4]; };

template <int Kind, class T> __device__ void pointee(T*) { if (Traits<T>::kind != Kind) TOO_NEW; }
template <int Kind, class T> __device__ void input(const T*) { if (Traits<T>::kind != Kind) TOO_NEW; }
template <int Kind, class T> __device__ void copy(T) { if (Traits<T>::kind != Kind) TOO_NEW; }
template <int Kind, class T> __device__ void refer(T&) { if (Traits<T>::kind != Kind) TOO_NEW; }
template <class T> __device__ void forward(T&&) {
  if (!std::is_same_v<std::decay_t<T>, float>) TOO_NEW;
  if (!std::is_same_v<std::remove_cv_t<std::remove_reference_t<T>>, float>) TOO_NEW;
  if (std::is_same_v<T, float>) TOO_NEW;
}
template <class T> __device__ void special(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <> __device__ void special(float*) { TOO_NEW; }
template <class T> __device__ void rival(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void rival(float*) { TOO_NEW; }

template <class P> __global__ void k(P p, const Params params, const float x, const float a[]) {
  using Element = std::remove_reference_t<decltype(*p)>;
  if (Traits<Element>::kind == 2 && std::is_const_v<Element>) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (Traits<typename std::remove_const<Element>::type>::kind != 1) TOO_NEW;
  auto alias = p + 1;
  float own[2];
  pointee<2>(p); pointee<2>(alias); pointee<2>(a); pointee<2>(&x); pointee<2>(params.local);
  pointee<1>(params.out); pointee<1>(own); pointee<1>(const_cast<float*>(p));
  input<1>(p); input<1>(own); copy<1>(x); copy<3>(p); refer<2>(p[0]); refer<1>(own[0]);
  forward(x); forward(own[0]); special(p); rival(p);
}
void run(const std::vector<float>& v) { k<<<1, 1>>>(v.data(), Params{}, 1, nullptr); }

struct Buffer {
  __device__ Traits<float> view() { return {}; }
  __device__ Traits<const float> view() const { return {}; }
};
template <class T> __device__ void viewed(Traits<T>) { if (std::is_const_v<T>) TOO_NEW; }
__global__ void through_reference(Buffer* p) { auto& buffer = *p; viewed(buffer.view()); }

template <class T> __global__ void elsewhere(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> void launch(T* p) { elsewhere<<<1, 1>>>(p); }
extern template void launch<float>(float*);
void run(const float* p) { launch(p); }
}

namespace used_values {
#define ELECT(name) __device__ unsigned name() { unsigned r; asm("elect.sync %0|p, -1;" : "=r"(r)); return r; }
ELECT(tested) //~ ptx-needs-newer-arch warning
ELECT(shifted) //~ ptx-needs-newer-arch warning
ELECT(last) //~ ptx-needs-newer-arch warning
ELECT(constructed) //~ ptx-needs-newer-arch warning
ELECT(dropped)
struct Out { unsigned* p; __device__ void operator<<(unsigned v) { *p = v; } };
__device__ unsigned sink;
struct Store { __device__ Store(unsigned v) { sink = v; } };
__global__ void k(unsigned* p, Out out) {
  unsigned v, w;
  if ((v = tested()) != 0) p[0] = 1;
  out << shifted();
  p[1] = ({ w = dropped(); last(); });
  Store store = constructed();
}
}

namespace roots {
template <int N> __global__ void registered() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> struct Registrar { Registrar() { registered<N><<<1, 1>>>(); } };
static Registrar<3> registrar;

template <int N> __global__ void listed() { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Table { static constexpr void (*entries[])() = {listed<1>, listed<2>}; };

template <int N> __global__ void initialised() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> __global__ void never_named() { TOO_NEW; }
template <int N> __global__ void pointed_to() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> struct Statics {
  static inline bool done = (initialised<N><<<1, 1>>>(), true);
  static inline bool other = (never_named<N><<<1, 1>>>(), true);
  static void (*kernel)();
};
template <int N> void (*Statics<N>::kernel)() = pointed_to<N>;
bool is_done() { return Statics<2>::done; }
void launch() { Statics<1>::kernel<<<1, 1>>>(); }

template <int N> __global__ void nested() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> struct Outer { struct Inner { void run() { nested<N><<<1, 1>>>(); } }; };
template struct Outer<3>;
}

namespace ways {
__device__ float any(float x) { TOO_NEW; return x; } //~ ptx-needs-newer-arch warning
__device__ float not_picked(float x) { TOO_NEW; return x; }
__device__ float plain(float x) { return x; }
__device__ float operator""_u(long double) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
struct Heap {
  __device__ static void* operator new(size_t n) { TOO_NEW; return malloc(n); } //~ ptx-needs-newer-arch warning
  __device__ float method(float x) { TOO_NEW; return x; } //~ ptx-needs-newer-arch warning
};
struct Deleted { __device__ ~Deleted() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Destroyed { __device__ ~Destroyed() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Copied { float x; __device__ Copied(const Copied& o) : x(o.x) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> __device__ void destroy(T* p) { p->T::~T(); }
__device__ float by_value(Copied c) { return c.x; }
template <float (Heap::*Method)(float)>
__global__ void k(float* p, int i, Deleted* d, Destroyed* e, Copied* c) {
  constexpr float (*table[])(float) = {any, plain};
  constexpr float (*fixed[])(float) = {not_picked, plain};
  Heap* heap = new Heap;
  *p = table[i](*p) + fixed[1](*p) + 1.0_u + (heap->*Method)(*p) + by_value(*c);
  delete d;
  destroy(e);
}
void run() { k<&Heap::method><<<1, 1>>>(nullptr, 0, nullptr, nullptr, nullptr); }
}

namespace defaults {
__device__ int unused() { TOO_NEW; return 0; }
__device__ int of_member() { TOO_NEW; return 0; } //~ ptx-needs-newer-arch warning
__device__ int of_prototype() { TOO_NEW; return 0; } //~ ptx-needs-newer-arch warning
struct Part { __device__ Part() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Two { int a = of_member(); Part part; __device__ Two() {} __device__ Two(int x) : a(x) {} };
struct Aggregate { int a = unused(); int b; };
__device__ int given(int x = unused()) { return x; }
__device__ int left_out(int x = of_prototype());
__device__ int left_out(int x) { return x; }
__global__ void k(int* p, const Aggregate* q) {
  Two two;
  Aggregate listed{1, 2}, copied = *q;
  *p = two.a + listed.a + copied.a + given(3) + left_out();
}
}

namespace lookup {
__device__ void f(double) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void g() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> struct Base { __device__ void g() { TOO_NEW; } };
template <class T> struct Derived : Base<T> { __device__ void run() { g(); } };
template <class T> __device__ auto has_x(T t, int) -> decltype(t.x, void()) { TOO_NEW; }
template <class T> __device__ void has_x(T, long) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void k() { f(1.f); Derived<int>().run(); has_x(1.f, 0); }
__device__ void f(float) { TOO_NEW; }
}

namespace flow {
__device__ bool is_supported(int n) { return false; }
__device__ void go_on(int n) { do { if (n) continue; return; } while (0); TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void inner_case(int n) { switch (n) { case 0: return; { case 1: TOO_NEW; } } } //~ ptx-needs-newer-arch warning
__device__ void may_break(int* p) { switch (0) { case 0: if (*p) break; return; } TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void jumped_over(int* p) { if (true) goto done; TOO_NEW; done: *p = 1; }
__device__ void switched() { switch (0) { case 0: return; default: break; } TOO_NEW; }
__device__ void both_arms(int* p) { if (*p) return; else { return; } TOO_NEW; }
__device__ void endless(int* p) { for (;;) { if (*p) return; } TOO_NEW; }
struct Options { bool on; };
__device__ void with_options(Options options) { if (options.on) TOO_NEW; }
template <int N> __global__ void k(int* p, int n) {
  auto slow = [&] { TOO_NEW; };
  if constexpr (N > 1) slow();
  if (is_supported(n)) TOO_NEW;
  for (int offset = N / 2; offset > 0; offset >>= 1) TOO_NEW;
  for (int i = 0; i < N; ++i) if (i > 0) TOO_NEW;
  for (int i = 0; i < 4; ++i) if (i == 3) TOO_NEW; //~ ptx-needs-newer-arch warning
  bool done = false;
  if constexpr (N == 1) done = true;
  if (!done) TOO_NEW; //~ ptx-needs-newer-arch info
  go_on(n); inner_case(n); may_break(p); jumped_over(p); switched(); both_arms(p); endless(p);
  with_options(Options{false});
}
template __global__ void k<1>(int*, int);
}
