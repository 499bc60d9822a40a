// flags: -cubin -arch=sm_86
// cuda: 13.5
__global__ void dot(const float* left, const float* right, float* out) {
  float sum = 0.f;
#pragma unroll //~ here
  for (int i = 0; 4096 > i; ++i) sum += left[i + threadIdx.x] * right[i];
  out[threadIdx.x] = sum;
}
