// flags: -cubin -arch=sm_90
// host: max(x, -z, y)
extern "C" __global__ void plain(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  out[i] = max(max(x, -z), y);  //~ here
}

// host: min(x, -z, y)
extern "C" __global__ void intrinsic(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  out[i] = __vimin3_s32(x, -z, y);  //~ here
}

__device__ int largest(int a, int b, int c) { return max(max(a, b), c); }

// host: max(-x, z, y)
extern "C" __global__ void helper(const int* in, int* out) {
  int i = threadIdx.x, x = in[i], y = in[128 + i], z = in[256 + i];
  out[i] = largest(-x, z, y);  //~ here
}

__device__ int fetch(const int* from) {
  int sum = 0;
  for (int k = 0; k < 1; ++k) sum += from[k];
  return sum;
}

// host: max(x, -y, z)
extern "C" __global__ void two_calls(const int* in, int* out) {
  int i = threadIdx.x, z = in[256 + i];
  out[i] = max(max(fetch(in + i), -fetch(in + 128 + i)), z);  //~ here
}
