// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The second array is dropped where only dead code uses its address.
template <bool Bias> __global__ void converted(float* io) {
  __shared__ float a[8192], b[8192];
  unsigned address = __cvta_generic_to_shared(b);
  auto& rows = *reinterpret_cast<float(*)[64][128]>(b);
  a[threadIdx.x] = io[0];
  if constexpr (Bias) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(address), "l"(io));
  __syncthreads();
  io[0] = a[threadIdx.y] + (Bias ? rows[threadIdx.y][0] : 0.f);
}
template __global__ void converted<false>(float*);

struct Tiles { float *input, *bias; };
template <bool Bias> __device__ void add(Tiles tiles, float* io) {
  tiles.input[threadIdx.x] = io[0];
  if (Bias) tiles.bias[threadIdx.x] = io[1];
  __syncthreads();
  io[0] = tiles.input[threadIdx.y] + (Bias ? tiles.bias[threadIdx.y] : 0.f);
}
__global__ void without_bias(float* io) {
  __shared__ float a[8192], b[8192]; //~ gap
  add<false>({a, b}, io);
}
__global__ void with_bias(float* io) {
  __shared__ float a[8192], b[8192]; //~ shared-memory-overflow warning
  add<true>({a, b}, io);
}

template <bool Staged> struct Epilogue {
  float* stage;
  __device__ Epilogue(float* memory) : stage(memory) {}
  __device__ float operator()(float x) {
    if constexpr (!Staged) return x;
    else { stage[threadIdx.x] = x; __syncthreads(); return stage[threadIdx.y]; }
  }
};
__global__ void unstaged(float* io) {
  __shared__ float a[8192], b[8192]; //~ gap
  a[threadIdx.x] = io[0];
  __syncthreads();
  Epilogue<false> finish(b);
  io[0] = finish(a[threadIdx.y]);
}
