// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Conversions of results and arguments, and the overloads that they pick.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda/std/variant>
#include <initializer_list>

struct Hit { float t; };
template <class T> struct Maybe {
  T value;
  __device__ Maybe(const T& x) : value(x) {}
  __device__ Maybe(T&& x) : value(x) { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
__device__ Maybe<Hit> trace(float t) { return Hit{t}; }

__device__ int bits(unsigned) { TOO_NEW; return 32; } //~ ptx-needs-newer-arch warning
__device__ int bits(unsigned long long) { TOO_NEW; return 64; }
struct Limb { unsigned v; __device__ operator unsigned() const { return v; } };

// This uses the built-in `&`, as the project's comes later.
enum Mode { SOFT = 1, HARD = 2 };
__device__ bool is_soft(Mode mode) { return mode & SOFT; }
__device__ int operator&(Mode a, Mode b) { TOO_NEW; return int(a) & int(b); } //~ ptx-needs-newer-arch info

template <class... Values> __device__ void put(float*, Values...) {}
template <class T, class... Rest> __device__ void put(float* out, T first, Rest... rest) { *out = first; put(out + 1, rest...); }
template <> __device__ void put<>(float*) { TOO_NEW; } //~ ptx-needs-newer-arch warning

struct Matte { __device__ float shade() const { TOO_NEW; return 1; } }; //~ ptx-needs-newer-arch warning
struct Glass { __device__ float shade() const { return 2; } };
struct Surface : cuda::std::variant<Matte, Glass> {
  __device__ float shade() const { return cuda::std::visit([](auto& it) { return it.shade(); }, *this); }
};

template <class T> struct Store { T* p; };
template <class T> struct Span { T* p; __device__ T first() const { TOO_NEW; return *p; } }; //~ ptx-needs-newer-arch warning
template <class T> auto gather(Store<T>&&) { return 0; }
template <class T> auto gather(std::initializer_list<T>) { return Span<T>{}; }

template <class S> __global__ void k(S span, float* out, Limb limb, Mode mode, Surface* surface) {
  *out = span.first() + trace(*out).value.t + bits(limb) + is_soft(mode) + surface->shade();
  put(out, 1, 2);
}
void run(float* out) { k<<<1, 1>>>(gather({1.f, 2.f}), out, Limb{}, SOFT, nullptr); }

// A copy constructor makes no `Context` of a stream.
struct Stream { Stream(cudaStream_t); };
struct Context { Context(const Context&); };
template <class T> __global__ void fill(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> void start(Stream, T* out) { fill<<<1, 1>>>(out); }
template <class... T> void start(const Context&, T...) {}
void go(cudaStream_t stream, float* out) { start(stream, out); }
