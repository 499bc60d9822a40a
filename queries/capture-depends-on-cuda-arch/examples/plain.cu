// flags: -c --extended-lambda
template <class F> __global__ void each(F f) { f(threadIdx.x); }

void scale(float* data, float gain) {
  each<<<1, 32>>>([=] __host__ __device__(int i) { //~ here
#ifdef __CUDA_ARCH__
    data[i] *= gain;
#endif
  });
}
