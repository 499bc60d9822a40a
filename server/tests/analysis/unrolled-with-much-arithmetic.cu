// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// cicc lays out fewer copies of a larger body. All but the last compile in a few seconds.
template <int Radius> __global__ void box(const float* in, float* out, int width) {
  float sum = 0;
#pragma unroll
  for (int y = -Radius; y <= Radius; ++y)
#pragma unroll
    for (int x = -Radius; x <= Radius; ++x) sum += in[(blockIdx.x + y) * width + threadIdx.x + x];
  out[threadIdx.x] = sum;
}
template __global__ void box<32>(const float*, float*, int);
__global__ void iterate(const float* in, float* out) {
  float s = 0;
#pragma unroll
  for (int i = 0; i < 4096; ++i) {
    float v = in[i];
    s = s * v + v * v / (s + 2) - v * 3;
    s = s * s + v;
  }
  *out = s;
}
__global__ void squares(const float* in, float* out) {
  float s = 0;
#pragma unroll
  for (int i = 0; i < 8192; ++i) s += (in[i] - s) * (in[i] - s);
  *out = s;
}
template <int N> __global__ void rows(const float* in, float* out, int width) {
  float sum = 0;
#pragma unroll //~ huge-unroll warning
  for (int y = 0; y < N; ++y)
#pragma unroll
    for (int x = 0; x < N; ++x) sum += in[y * width + x] * (N / 2 + N * N - 1);
  *out = sum;
}
template __global__ void rows<64>(const float*, float*, int);
