// check: --cuda 12.9 -- -cubin -arch=sm_80 -std=c++17
// What looks small or harmless until its instances are known.
#include <cub/block/block_radix_sort.cuh>
struct Wide { struct Tile { float v[8192]; }; };
template <class Shape> __global__ void double_buffered(float* p) {
  __shared__ typename Shape::Tile tiles[2]; //~ shared-memory-overflow error
  tiles[threadIdx.y].v[threadIdx.x] = *p;
  __syncthreads();
  *p = tiles[1].v[threadIdx.y];
}
template __global__ void double_buffered<Wide>(float*);

__global__ void read_at_a_constant(float* p) {
  __shared__ struct { float a[16384]; } s; //~ shared-memory-overflow error
  s.a[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  *p = s.a[0] + s.a[1];
}

__global__ void sort_pairs(int* p) {
  using Sort = cub::BlockRadixSort<int, 512, 16, double>;
  __shared__ Sort::TempStorage storage; //~ shared-memory-overflow warning
  int keys[16] = {*p};
  double values[16] = {};
  Sort(storage).Sort(keys, values);
  *p = keys[0] + values[0];
}

template <class T> struct Pair {
  using Index = int;
  __device__ T at(Index) const;
  __device__ T scaled(int) const;
  __device__ T scaled(T*) const;
};
template <class T> __device__ T Pair<T>::at(int) const { return 1; }
template <class T> __device__ T Pair<T>::scaled(int) const { return 2; }
__global__ void members(float* p, Pair<float> pair) {
  p[0] = pair.at(1) + pair.scaled(2);
  p[1] = pair.scaled(p); //~ undefined-device-function warning
}

__global__ void few_trips_load(float* p, int n) {
  float sum = 0;
#pragma unroll //~ gap
  for (int i = 0; i < 4096; i++) {
    if (i < 8) sum += p[i * n];
  }
  *p = sum;
}
