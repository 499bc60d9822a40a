// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Overloads that a derived class hides, or that an argument's braces or qualifiers rule out.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <type_traits>

struct Model {
  __device__ void advance(float* x) { TOO_NEW; }
  __device__ void advance(int* x) { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
struct Drone : Model {
  using Model::advance;
  __device__ void advance(float* x) { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
__global__ void hidden(Drone* drone, float* x, int* n) { drone->advance(x); drone->advance(n); }

struct Entry { int key, value; };
struct Table {
  template <class It> __device__ void put(It first, It last) { TOO_NEW; }
  template <class Group> __device__ void put(const Entry& entry, const Group& group) { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
__global__ void braces(Table table, int key) { table.put({key, 1}, 0); }

__device__ inline void load(const float2& v) { TOO_NEW; }
__device__ inline void load(const volatile float2& v) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void qualifiers(volatile float2* tile) { load(tile[threadIdx.x]); }

template <class T> __device__ void collapse(const T& x) {
  if constexpr (std::is_const_v<std::remove_reference_t<decltype(x)>>) TOO_NEW;
  else TOO_NEW; //~ ptx-needs-newer-arch warning
}
__global__ void references(int n) { collapse<int&>(n); }

template <class T> __global__ void general(T*) { TOO_NEW; }
template <class T> __global__ void special(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> constexpr void (*kernel)(T*) = general<T>;
template <> constexpr void (*kernel<int>)(int*) = special<int>;
void launch(int* p) { kernel<int><<<1, 1>>>(p); }

struct Shared { __device__ Shared() {}
  __device__ Shared(int) { TOO_NEW; } }; //~ ptx-needs-newer-arch info
struct Left : virtual Shared { __device__ Left() : Shared(1) {} };
struct Whole : Left { __device__ Whole() {} };
__global__ void virtual_base() { Whole whole; }
