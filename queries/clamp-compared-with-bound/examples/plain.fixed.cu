// flags: -cubin -arch=sm_90
// host: max(min(x, y), 0) == y
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = int(__usad(max(min(x, y), 0), 0, 0)) == y;  //~ here
}

// host: z if max(min(x, n), 0) == n else 7
extern "C" __global__ void parameter(const int* in, int* out, int n) {
  int i = threadIdx.x, x = in[i], z = in[256 + i];
  out[i] = n == int(__usad(max(0, min(n, x)), 0, 0)) ? z : 7;  //~ here
}

// host: max(min(x, n - 1), 0) == n - 1
extern "C" __global__ void last_index(const int* in, int* out, int n) {
  int i = threadIdx.x, x = in[i];
  const int cell = max(min(x, n - 1), 0);
  out[i] = int(__usad(cell, 0, 0)) == n - 1;  //~ here
}

// host: max(x, y, 0) == y
extern "C" __global__ void two_maxima(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = int(__usad(max(max(x, y), 0), 0, 0)) == y;  //~ here
}
