// flags: -cubin -arch=sm_90
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

template <class T>
__device__ T limit(T v, T lo, T hi) {
  return max(min(v, hi), lo);
}

// host: max(min(x, y), 0) == y
extern "C" __global__ void helper(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = limit(x, 0, y) == y;  //~ here
}

// host: max(min(x, y), 0) == y
extern "C" __global__ void macros(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  int clamped = MAX(MIN(x, y), 0);
  out[i] = clamped == y;  //~ here
}

// host: z if max(min(x, y), 0) != y else 7
extern "C" __global__ void statements(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  if (x > y) x = y;
  if (x < 0) x = 0;
  out[i] = x != y ? z : 7;  //~ here
}

__host__ __device__ inline bool at_edge(int index, int hi) {
  return max(min(index, hi), 0) == hi;  //~ here
}

// host: max(min(x, y), 0) == y
extern "C" __global__ void also_for_the_host(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = at_edge(x, y);
}
