// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Functors that are specialised for a type, and overloads that `decltype` picks by their arity.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> __global__ void touch(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct ByType {
  template <class T> __host__ __device__ void operator()(T*) { TOO_NEW; }
};
template <> __host__ __device__ void ByType::operator()<int>(int*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Launch { template <class T> void operator()(T*) {} };
template <> void Launch::operator()<float>(float* p) { touch<<<1, 1>>>(p); }
void run(float* p) { Launch{}(p); }

struct Shader { __device__ int operator()(int x) const { TOO_NEW; return x; } }; //~ ptx-needs-newer-arch warning
template <class F> __device__ auto shade(F f, int x, int) -> decltype(f(x)) { return f(x); }
template <class F> __device__ auto shade(F f, int x, int y) -> decltype(f(x, y)) { TOO_NEW; return f(x, y); }

struct Lens { __device__ int ray(int x, int) const { TOO_NEW; return x; } }; //~ ptx-needs-newer-arch warning
template <class C> __device__ auto shoot(C c, int x) -> decltype(c.ray(x)) { TOO_NEW; return c.ray(x); }
template <class C> __device__ auto shoot(C c, int x) -> decltype(c.ray(x, x)) { return c.ray(x, x); }

namespace trees {
__device__ inline int walk(int, float) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
template <class T> __device__ auto start(T t) -> decltype(walk(t)) { TOO_NEW; return 0; }
template <class T> __device__ auto start(T t) -> decltype(walk(t, 1.f)) { return walk(t, 1.f); }
}

// Copying a functor does not call it.
struct Curve { float v; __device__ float operator()(float x) const { TOO_NEW; return v * x; } };

__global__ void k(int* p, Curve* curves) {
  ByType{}(p);
  *p = shade(Shader{}, p[0], p[1]) + shoot(Lens{}, p[2]) + trees::start(p[3]);
  curves[0] = Curve(curves[1]);
}
