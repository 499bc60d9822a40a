// flags: -cubin -arch=sm_90
// host: max(abs(x), y)
extern "C" __global__ void absolute(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(abs(x), y);
}

// host: max(max(x, y), -z)
extern "C" __global__ void outer(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  out[i] = max(max(x, y), -z);
}

// host: min(max(x, -x), y)
extern "C" __global__ void mixed(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = min(max(x, -x), y);
}

// host: max(max(x, -x), 3)
extern "C" __global__ void constant(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = max(max(x, -x), 3);
}

// host: max(max(x - z, -(x - z)), y)
extern "C" __global__ void difference(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  out[i] = max(max(x - z, -(x - z)), y);
}

// host: max(abs(x), y)
extern "C" __global__ void by_sign(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(x > 0 ? x : -x, y);
}

// host: max(x, -x, y)
extern "C" __global__ void wide(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(max((long long)x, -(long long)x), (long long)y);
}
