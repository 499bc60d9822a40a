// flags: -cubin -arch=sm_90
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// host: max(x, -x, y)
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(abs(x), y);  //~ here
}

// host: min(x, -x, y)
extern "C" __global__ void minimum(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = min(y, (-abs(x)));  //~ here
}

__device__ int magnitude(int v) { return abs(v); }

// host: max(x, -x, y)
extern "C" __global__ void helper(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(magnitude(x), y);  //~ here
}

// host: max(x, -x, y)
extern "C" __global__ void statements(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  int peak = abs(x);
  if (y > peak) peak = y;  //~ here
  out[i] = peak;
}
