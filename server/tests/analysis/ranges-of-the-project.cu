// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20
// What a range-based `for` calls, and the type of its variable.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <iterator>
#include <thrust/device_ptr.h>
#include <thrust/iterator/transform_iterator.h>

template <class T> __device__ int value_of(T item) { return item.get(); }
template <class Iterator, class End = Iterator> struct Range {
  __device__ Iterator begin() const { return {}; }
  __device__ End end() const { return {9}; }
};

struct Strided { int v; __device__ int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Stride {
  int at;
  __device__ Strided operator*() const { return {at}; }
  __device__ Stride& operator++() { ++at; return *this; }
  friend __device__ bool operator!=(Stride a, Stride b) { TOO_NEW; return a.at != b.at; } //~ ptx-needs-newer-arch warning
};

struct Limit { int at; };
struct Count {
  int at;
  __device__ int operator*() const { return at; }
  __device__ Count& operator++() { ++at; return *this; }
  __device__ bool operator==(Limit limit) const { TOO_NEW; return at == limit.at; } //~ ptx-needs-newer-arch warning
};

struct Viewed { int v; __device__ int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct View { Viewed* items; };
__device__ Viewed* begin(View view) { TOO_NEW; return view.items; } //~ ptx-needs-newer-arch warning
__device__ Viewed* end(View view) { return view.items + 3; }

struct Made { int v; __device__ int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
struct Make { __host__ __device__ Made operator()(int v) const { return {v}; } };
template <class Iterator> __device__ int first(Iterator it) {
  typename std::iterator_traits<Iterator>::value_type item = *it;
  return value_of(item);
}

__global__ void k(int* out, View view) {
  for (auto item : Range<Stride>{}) *out += value_of(item);
  for (auto index : Range<Count, Limit>{}) out[index] = 0;
  for (auto item : view) *out += value_of(item);
  *out += first(thrust::make_transform_iterator(out, Make{}));
}

// The element of a vector's iterator is a proxy, but adding one to an iterator keeps its type.
struct Point { int v; __device__ int get() const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
template <class Iterator> __device__ int at(Iterator it) {
  typename Iterator::value_type item = *it;
  return value_of(item);
}
__global__ void offset(int* out, thrust::device_ptr<Point> points, thrust::device_ptr<int> offsets) {
  *out = at(points + offsets[1]);
}
