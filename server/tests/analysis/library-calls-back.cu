// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// What Thrust and CUB call of the project's iterators, policies and elements.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cub/block/block_reduce.cuh>
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <vector>

struct Cursor {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int;
  using difference_type = long;
  using pointer = const int*;
  using reference = const int&;
  const int* p;
  __device__ const int& operator*() const { TOO_NEW; return *p; } //~ ptx-needs-newer-arch warning
  __device__ long operator-(Cursor other) const { return p - other.p; }
  __device__ Cursor operator+(long n) const { return {p + n}; }
  __device__ Cursor& operator+=(long n) { p += n; return *this; }
  __device__ Cursor& operator++() { return *this += 1; }
};
__global__ void find(int* v) { thrust::upper_bound(thrust::seq, Cursor{v}, Cursor{v + 9}, 7); }

struct Policy : thrust::device_execution_policy<Policy> {};
struct Visit { __host__ __device__ void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
void visit(int* p) { thrust::for_each(Policy{}, p, p + 4, Visit{}); }

struct Best { int gain; __device__ Best operator+(Best other) const { TOO_NEW; return other; } }; //~ ptx-needs-newer-arch warning
struct Larger {
  __device__ float operator()(float a, float) const { TOO_NEW; return a; } //~ ptx-needs-newer-arch warning
  __device__ int operator()(int a, int) const { TOO_NEW; return a; } //~ ptx-needs-newer-arch info
};
template <class T> using Reduce = cub::BlockReduce<T, 64>;
__global__ void reduce(Best* best, float* most) {
  __shared__ Reduce<Best>::TempStorage first;
  __shared__ Reduce<float>::TempStorage second;
  *best = Reduce<Best>(first).Sum(*best);
  *most = Reduce<float>(second).Reduce(*most, Larger{});
}

struct Split { __device__ void test() const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Leaf { __device__ void test() const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> __global__ void test(const T* element) { element->test(); }
template <class T, class A> void by_vector(const thrust::device_vector<T, A>&) { test<T><<<1, 1>>>(nullptr); }
template <class It> void by_iterator(It) { test<typename std::iterator_traits<It>::value_type><<<1, 1>>>(nullptr); }
void tests(thrust::device_vector<Split>& splits, std::vector<Leaf>& leaves) {
  by_vector(splits);
  by_iterator(leaves.begin());
}
