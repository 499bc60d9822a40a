// check: --cuda 12.8 -- -cubin -arch=sm_75 -std=c++17 --extended-lambda
#include <nv/target>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <type_traits>
#define TOO_NEW asm volatile("cp.async.wait_all;")

// What is compiled, though no plain call names it.
__device__ float chosen(float x) { TOO_NEW; return x; } //~ ptx-needs-newer-arch warning
template <float (*F)(float)> __global__ void map(float* p) { *p = F(*p); }
template <class Kernel> void start(Kernel kernel, float* p) { kernel<<<1, 1>>>(p); }

struct Visitor { __device__ void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Idle { __device__ void operator()(int) const { TOO_NEW; } };

struct Amount {
  int cents;
  __device__ Amount(int value) : cents(value) { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ Amount& operator+=(const Amount& other) { TOO_NEW; return *this; } //~ ptx-needs-newer-arch warning
  __device__ Amount& operator-=(const Amount& other) { TOO_NEW; return *this; }
};
struct Pair { __device__ Pair(int, int) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__device__ Pair braced() { return {1, 2}; }
struct Scope { __device__ ~Scope() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning

struct Step {
  int at;
  __device__ int operator*() const { TOO_NEW; return at; } //~ ptx-needs-newer-arch warning
  __device__ Step& operator++() { ++at; return *this; }
  __device__ bool operator!=(const Step& other) const { return at != other.at; }
};
struct Steps {
  __device__ Step begin() const { return Step{0}; }
  __device__ Step end() const { return Step{4}; }
};

struct Lanes { template <int N> __device__ void wait() { if constexpr (N > 2) TOO_NEW; } }; //~ ptx-needs-newer-arch warning

template <class T> constexpr bool is_wide = sizeof(T) > 4;
template <class T, std::enable_if_t<is_wide<T>, int> = 0> __device__ void copy(T) { TOO_NEW; }
template <class T, std::enable_if_t<!is_wide<T>, int> = 0> __device__ void copy(T) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ void tagged(std::true_type) { TOO_NEW; }
__device__ void tagged(std::false_type) {}

template <int N> __global__ void held() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> struct Launcher { void (*kernel)() = held<N>; };

// What is not.
template <class T> __global__ void elsewhere() { TOO_NEW; }
extern template __global__ void elsewhere<int>();
template <class T> __device__ void special() { TOO_NEW; }
template <> __device__ void special<int>() {}
namespace old { struct Tag {}; __device__ void sync(Tag) {} }
namespace recent { struct Tag {}; __device__ void sync(Tag) { TOO_NEW; } }

__global__ void k(int* p, Amount* total) {
  Scope scope;
  *total += 3;
  braced();
  for (int step : Steps{}) p[step] = 0;
  Lanes lanes;
  lanes.wait<3>();
  copy(1.f);
  tagged(std::is_pointer<int>{});
  special<int>();
  sync(old::Tag{});
  NV_IF_TARGET(NV_PROVIDES_SM_80, (TOO_NEW;))
}

void host(float* p, int* q) {
  start(map<chosen>, p);
  thrust::for_each(thrust::device, q, q + 1, Visitor{});
  elsewhere<int><<<1, 1>>>();
  Launcher<2> launcher;
  launcher.kernel<<<1, 1>>>();
}
