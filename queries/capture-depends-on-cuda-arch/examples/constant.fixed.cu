// flags: -c --extended-lambda
template <class F> __global__ void each(F f) { f(threadIdx.x); }

void scale(float* data) {
  const int gain = 3;
  each<<<1, 32>>>([=] __host__ __device__(int i) { //~ here
    (void)data; (void)gain;
#ifdef __CUDA_ARCH__
    data[i] *= gain;
#else
    data[i] = 0;
#endif
  });
}
