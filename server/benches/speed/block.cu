constexpr int kTile_ID = 16;
__constant__ float weights_ID[9];

struct Image_ID {
  float* pixels;
  int width, height;
  __host__ __device__ float& at(int x, int y) const { return pixels[y * width + x]; }
};

__device__ __forceinline__ int clamp_ID(int value, int low, int high) {
  return value < low ? low : (value > high ? high : value);
}

__device__ __forceinline__ unsigned lane_ID() {
  unsigned lane;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

template <typename T>
__device__ T warp_sum_ID(T value) {
#pragma unroll
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffffu, value, offset);
  }
  return value;
}

// Each block loads a tile with a border of one pixel.
__global__ void blur_ID(Image_ID input, Image_ID output) {
  __shared__ float tile[kTile_ID + 2][kTile_ID + 2];
  const int x = blockIdx.x * kTile_ID + threadIdx.x;
  const int y = blockIdx.y * kTile_ID + threadIdx.y;
  for (int row = threadIdx.y; row < kTile_ID + 2; row += blockDim.y) {
    for (int column = threadIdx.x; column < kTile_ID + 2; column += blockDim.x) {
      const int from_x = clamp_ID(x - threadIdx.x + column - 1, 0, input.width - 1);
      const int from_y = clamp_ID(y - threadIdx.y + row - 1, 0, input.height - 1);
      tile[row][column] = input.at(from_x, from_y);
    }
  }
  __syncthreads();
  if (x >= output.width || y >= output.height) return;
  float sum = 0.0f;
#pragma unroll
  for (int tap = 0; tap < 9; ++tap) {
    sum += weights_ID[tap] * tile[threadIdx.y + tap / 3][threadIdx.x + tap % 3];
  }
  output.at(x, y) = sum * 1000;
}

template <typename T, int Threads, int Items>
__global__ void __launch_bounds__(Threads) total_ID(const T* __restrict__ values, int count, T* result) {
  __shared__ T partial[Threads / 32];
  T sum = 0;
#pragma unroll
  for (int item = 0; item < Items; ++item) {
    const int index = (blockIdx.x * Items + item) * Threads + threadIdx.x;
    if (index < count) sum += values[index];
  }
  sum = warp_sum_ID(sum);
  if (lane_ID() == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum_ID(threadIdx.x < Threads / 32 ? partial[threadIdx.x] : T(0));
    if (threadIdx.x == 0) atomicAdd(result, sum);
  }
}

__global__ void normalise_ID(Image_ID image, const float* total) {
  const int count = image.width * image.height;
  auto scaled = [=](float value) { return value * count / *total; };
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x) {
#if __CUDA_ARCH__ >= 800
    image.pixels[index] = scaled(__ldg(image.pixels + index));
#else
    image.pixels[index] = scaled(image.pixels[index]);
#endif
  }
}

float filter_ID(const std::vector<float>& pixels, int width, int height) {
  const size_t bytes = pixels.size() * sizeof(float);
  Image_ID input{nullptr, width, height}, output{nullptr, width, height};
  float *total, result = 0.0f;
  CHECK(cudaMalloc(&input.pixels, bytes));
  CHECK(cudaMalloc(&output.pixels, bytes));
  CHECK(cudaMalloc(&total, sizeof(float)));
  CHECK(cudaMemset(total, 0, sizeof(float)));
  CHECK(cudaMemcpy(input.pixels, pixels.data(), bytes, cudaMemcpyHostToDevice));
  const dim3 block(kTile_ID, kTile_ID), grid((width + 15) / 16, (height + 15) / 16);
  blur_ID<<<grid, block>>>(input, output);
  total_ID<float, 256, 4><<<(width * height + 1023) / 1024, 256>>>(output.pixels, width * height, total);
  normalise_ID<<<64, 256>>>(output, total);
  CHECK(cudaMemcpy(&result, total, sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(input.pixels));
  CHECK(cudaFree(output.pixels));
  CHECK(cudaFree(total));
  return result;
}

