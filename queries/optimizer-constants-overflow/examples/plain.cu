// flags: -dlink -rdc=true -arch=sm_80
template <int K> __device__ __noinline__ double fit(double x) {
  double y = x;
#pragma unroll
  for (int i = 0; i < 250; ++i) y = fma(y, x, 1.0 / (K * 250 + i + 3) + 0.123456789);
  return y;
}
#define TEN(k) fit<k##0>, fit<k##1>, fit<k##2>, fit<k##3>, fit<k##4>, fit<k##5>, fit<k##6>, fit<k##7>, fit<k##8>, fit<k##9>
__device__ double (*models[])(double) = {TEN(1), TEN(2), TEN(3), TEN(4)};
__global__ void evaluate(double* v, int which) { v[threadIdx.x] = models[which](v[threadIdx.x]); }  //~ here
