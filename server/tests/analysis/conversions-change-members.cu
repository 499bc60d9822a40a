// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// What the constants of one type say nothing about. nvcc compiles each marked line.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <thrust/iterator/permutation_iterator.h>

struct Tile { int area; __device__ Tile(dim3 size) : area(size.x * size.y) {} };
struct Extent { int rows, columns; __device__ constexpr operator dim3() const { return dim3(columns, rows); } };

struct Handle { const float* p; __device__ operator const float*() const { return p; } };
__device__ void read(float*) {}
__device__ void read(const void*) { TOO_NEW; } //~ ptx-needs-newer-arch info

struct Cell {
  __device__ void visit() {}
  __device__ void visit() const { TOO_NEW; } //~ ptx-needs-newer-arch info
};

__global__ void k(const Cell* cells, int* order) {
  Tile tile = dim3(16, 16);
  if (tile.area > 128) TOO_NEW; //~ ptx-needs-newer-arch info
  constexpr Extent extent{1, 0};
  dim3 grid = extent;
  if (grid.y) TOO_NEW; //~ ptx-needs-newer-arch info
  read(Handle{});
  (*thrust::make_permutation_iterator(cells, order)).visit();
}
