// flags: -c --extended-lambda
template <class F> __global__ void each(F f) { f(threadIdx.x); }

void scale(float* data, float gain) {
  each<<<1, 32>>>([=] __host__ __device__(int i) { //~ here
    (void)data; (void)gain;
#ifdef __CUDA_ARCH__
    data[i] *= gain;
#endif
  });
}

struct Image {
  float* pixels;
  void fill(float value) {
    each<<<1, 32>>>([=] __device__(int i) { //~ here
      (void)value; (void)this;
#ifdef __CUDA_ARCH__
      pixels[i] = value;
#endif
    });
  }
};
void clear(Image image) { image.fill(0); }
