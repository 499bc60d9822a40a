// check: --cuda 12.8
// Each branch holds a part of a declaration.
struct Plan {
  void* pool;
#ifdef WITH_OTHER_BACKEND
  Plan(char* other) :
#else
  Plan(float* own) :
#endif
    pool(nullptr) {}
};

template <int Threads>
#if __CUDA_ARCH__ >= 800
__launch_bounds__(Threads, 2)
#else
__launch_bounds__(Threads)
#endif
__global__ void fill(float* data) { data[threadIdx.x] = 1; }
void start(float* data) { fill<128><<<1, 128>>>(data); }
