// flags: -c --extended-lambda -std=c++17
template <class F> __global__ void each(F f) { f(threadIdx.x); }

void scale(float* data, float gain) {
  // The captures are listed.
  each<<<1, 32>>>([data, gain] __host__ __device__(int i) {
#ifdef __CUDA_ARCH__
    data[i] *= gain;
#endif
  });
  // Both branches use the same variables.
  each<<<1, 32>>>([=] __host__ __device__(int i) {
#ifdef __CUDA_ARCH__
    data[i] = __expf(gain);
#else
    data[i] = expf(gain);
#endif
  });
  // Only the compiler reads the constant.
  constexpr int taps = 3, bytes = 16;
  each<<<1, 32>>>([=] __host__ __device__(int i) {
#ifdef __CUDA_ARCH__
    alignas(bytes) float window[taps] = {1};
    static_assert(taps > 1, "");
    data[i] = window[i];
#else
    data[i] = 0;
#endif
  });
  // No kernel receives it.
  auto on_host = [=] __host__ __device__(int i) {
#ifdef __CUDA_ARCH__
    data[i] *= gain;
#endif
  };
  on_host(0);
}

struct Filler {
  float* data;
  void run() {
    // The whole object is captured in both passes.
    each<<<1, 32>>>([=, *this] __device__(int i) {
#ifdef __CUDA_ARCH__
      data[i] = 0;
#endif
    });
  }
};

struct Shifter {
  float step;
  __host__ __device__ float* row() const;
  void run() {
    // A method needs `this` as much as a member does.
    each<<<1, 32>>>([=] __device__(int i) {
#ifdef __CUDA_ARCH__
      row()[i] += step;
#else
      row()[i] = 0;
#endif
    });
  }
};
__host__ __device__ float* Shifter::row() const { return nullptr; }
void shift(Shifter shifter) { shifter.run(); }
