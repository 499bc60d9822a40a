// check: --cuda 12.8 -- -cubin -arch=sm_60 -std=c++17
// A kernel gets the start of a range and its length, not its end, unless it searches that range.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>
struct Palette {
  float shades[768];
  __host__ __device__ float operator()(int i) const { return shades[i]; }
};
void paint(const int* indices, int n, float* out, Palette palette) {
  auto first = thrust::make_transform_iterator(indices, palette);
  thrust::copy(thrust::device, first, first + n, out);
}
void blend(const int* indices, int n, float* out, Palette palette) {
  auto first = thrust::make_transform_iterator(indices, palette);
  thrust::transform(thrust::device, first, first + n, first + n, out, thrust::plus<float>()); //~ kernel-parameter-overflow warning
}
void bins(const int* indices, int n, const float* values, int* out, Palette palette) {
  auto first = thrust::make_transform_iterator(indices, palette);
  thrust::lower_bound(thrust::device, first, first + n, values, values + n, out); //~ kernel-parameter-overflow warning
}
