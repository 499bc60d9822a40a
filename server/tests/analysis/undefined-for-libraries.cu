// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A library's kernel calls what the file only declares.
#include <cub/block/block_reduce.cuh>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
struct Key { int a; __host__ __device__ bool operator<(const Key&) const; };
struct Scale { __host__ __device__ float operator()(float) const; };
struct Cell { float x; __host__ __device__ Cell(); };
struct Pair { float x, y; };
__device__ Pair operator+(const Pair&, const Pair&);
void on_device(thrust::device_vector<Key>& keys, thrust::device_vector<float>& v) {
  thrust::sort(keys.begin(), keys.end()); //~ undefined-device-function warning
  thrust::transform(v.begin(), v.end(), v.begin(), Scale()); //~ undefined-device-function warning
  thrust::device_vector<Cell> cells(10); //~ undefined-device-function warning
}
void on_host(thrust::host_vector<Key>& keys, thrust::host_vector<float>& v) {
  thrust::sort(keys.begin(), keys.end());
  thrust::transform(v.begin(), v.end(), v.begin(), Scale());
  thrust::host_vector<Cell> cells(10);
}
__global__ void sum(Pair* io) {
  using Reduce = cub::BlockReduce<Pair, 128>;
  __shared__ Reduce::TempStorage storage;
  *io = Reduce(storage).Sum(io[threadIdx.x]); //~ undefined-device-function warning
}
// An object with an `operator()` may be only data.
struct Curve { float a; __host__ __device__ float operator()(float) const; };
__global__ void pass_on(Curve* io) { *io = cub::ShuffleIndex<32>(*io, 0, ~0u); }
