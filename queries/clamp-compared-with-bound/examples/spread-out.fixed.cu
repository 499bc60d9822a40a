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
  out[i] = int(__usad(limit(x, 0, y), 0, 0)) == y;  //~ here
}

// host: max(min(x, y), 0) == y
extern "C" __global__ void macros(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  int clamped = MAX(MIN(x, y), 0);
  out[i] = int(__usad(clamped, 0, 0)) == y;  //~ here
}

// host: z if max(min(x, y), 0) != y else 7
extern "C" __global__ void statements(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  if (x > y) x = y;
  if (x < 0) x = 0;
  out[i] = int(__usad(x, 0, 0)) != y ? z : 7;  //~ here
}

__host__ __device__ inline bool at_edge(int index, int hi) {
  return unsigned(max(min(index, hi), 0)) >= unsigned(hi);  //~ here
}

// host: max(min(x, y), 0) == y
extern "C" __global__ void also_for_the_host(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = at_edge(x, y);
}
