// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// What reading Thrust's iterator adaptors calls and gives.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/iterator_adaptor.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

struct Cell {
  int v;
  __device__ Cell(int v) : v(v) {}
  __device__ Cell(const Cell&) { TOO_NEW; } //~ ptx-needs-newer-arch info
  __device__ int get() const { TOO_NEW; return v; } //~ ptx-needs-newer-arch warning
};
struct Walk : thrust::iterator_adaptor<Walk, int*, Cell, thrust::any_system_tag, thrust::use_default, Cell> {
  __device__ Walk(int* p) : iterator_adaptor(p) {}
  __device__ Cell dereference() const { TOO_NEW; return Cell{*base()}; } //~ ptx-needs-newer-arch warning
  __device__ operator bool() const { TOO_NEW; return *base(); } //~ ptx-needs-newer-arch warning
};
__global__ void walk(int* out) {
  for (Walk it(out); it; ++it) {
    auto cell = *it;
    out[9] += cell.get();
  }
}

struct Row {
  int index;
  __device__ int first() const { TOO_NEW; return index; } //~ ptx-needs-newer-arch warning
  __device__ int sum() const { TOO_NEW; return index; } //~ ptx-needs-newer-arch warning
};
struct ToRow { __device__ Row operator()(int i) const { return Row{i}; } };
struct Rows {
  __device__ auto begin() const { return thrust::make_transform_iterator(thrust::make_counting_iterator(0), ToRow{}); }
  __device__ auto end() const { return begin() + 4; }
};
__global__ void rows(int* out) {
  *out = (*Rows{}.begin()).first();
  for (auto row : Rows{}) *out += row.sum();
}

struct Encode { __host__ __device__ int operator()(int v) const { TOO_NEW; return v; } }; //~ ptx-needs-newer-arch warning
template <class Iterator> __global__ void first_of(Iterator it, int* out) { *out = it[0]; }
void launch(int* out) { first_of<<<1, 1>>>(thrust::make_transform_iterator(out, Encode{}), out); }

struct OnStream : thrust::cuda_cub::execute_on_stream { using execute_on_stream::execute_on_stream; };
struct Add { __host__ __device__ int operator()(int a, int b) { TOO_NEW; return a + b; } }; //~ ptx-needs-newer-arch warning
int total(int* p, cudaStream_t stream) { return thrust::reduce(OnStream(stream), p, p + 9, 0, Add{}); }
