// check: --cuda 12.9 -- -cubin -arch=sm_90 -std=c++17 --expt-relaxed-constexpr
// In the machine code of nvcc 12.9, the lines with a warning are wrong, and the others are right.
#include <algorithm>

__global__ void guards_a_store(int* v, int n) {
  if (max(min(v[threadIdx.x], n), 0) == n) v[0] = 1; //~ clamp-compared-with-bound info
}

__global__ void guards_a_return(int* v, int n) {
  if (max(min(v[threadIdx.x], n), 0) == n) return; //~ clamp-compared-with-bound warning
  v[0] = 1;
}

__global__ void bound_changes_in_a_loop(int* v, int n) {
  const int cell = max(min(v[threadIdx.x], n), 0);
  while (v[n] > 0) {
    v[n + 9] = cell == n;
    n -= v[n];
  }
}

struct Axis {
  int size;
  __device__ int last() const { return size; }
};
__global__ void two_objects(int* v, Axis rows, Axis columns) {
  v[0] = max(min(v[threadIdx.x], rows.last()), 0) == columns.last();
}

__global__ void one_object(int* v, Axis rows) {
  v[0] = max(min(v[threadIdx.x], rows.last()), 0) == rows.last(); //~ clamp-compared-with-bound warning
}

__global__ void list(int* v) {
  const int a = v[threadIdx.x], b = v[threadIdx.y], c = v[threadIdx.z];
  *v = std::max({a, -b, c}); //~ negation-in-three-way-min-max warning
}

__global__ void negated_on_one_way(const short* in, int* out) {
  short sample = in[threadIdx.x];
  if (*out) sample = -sample; //~ negated-short-widened info
  *out = sample;
}

template <class T> __global__ void zero_of_its_type(T* v, T n) {
  v[0] = max(min(v[threadIdx.x], n), T(0)) == n; //~ clamp-compared-with-bound warning
}
template __global__ void zero_of_its_type<int>(int*, int);

__device__ bool is_same(int a, int b) { bool same = a == b; return same; }
template <class T> __global__ void cast_clamp(T* v, T y) {
  T x = v[threadIdx.x];
  v[0] = int32_t(max(min(x, y), 0)) == y; //~ clamp-compared-with-bound warning
}
template __global__ void cast_clamp<int>(int*, int);
__global__ void passed_clamp(int* v, int y) {
  v[0] = is_same(max(min(v[threadIdx.x], y), 0), y); //~ clamp-compared-with-bound warning
}
