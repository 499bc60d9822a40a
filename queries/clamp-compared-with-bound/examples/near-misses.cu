// flags: -cubin -arch=sm_90
// host: min(max(x, 0), y) == y
extern "C" __global__ void other_order(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = min(max(x, 0), y) == y;
}

// host: max(min(x, y), 1) == y
extern "C" __global__ void other_floor(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(x, y), 1) == y;
}

// host: max(min(x, 7), 0) == 7
extern "C" __global__ void constant_bound(const int* in, int* out) {
  int i = threadIdx.x, x = in[i];
  out[i] = max(min(x, 7), 0) == 7;
}

// host: max(min(x, y), 0) == x
extern "C" __global__ void first_operand(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(x, y), 0) == x;
}

// host: max(min(x, y), 0) == 0
extern "C" __global__ void with_the_floor(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(x, y), 0) == 0;
}

// host: max(min(x, y), 0) >= y
extern "C" __global__ void by_order(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(x, y), 0) >= y;
}

// host: max(min(x, y), 0) == y
extern "C" __global__ void wide(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min((long long)x, (long long)y), 0ll) == y;
}

// host: max(min(x - int(x / 99) * 99, y - int(y / 99) * 99), 0) == y - int(y / 99) * 99
extern "C" __global__ void floats(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i];
  out[i] = max(min(float(x % 99), float(y % 99)), 0.0f) == y % 99;
}
