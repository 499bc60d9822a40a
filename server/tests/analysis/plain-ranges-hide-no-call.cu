// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20
// These loops cannot call the lambda again, with other arguments.
#include <ranges>
template <int N> __global__ void fold(float* out) {
  float s = 0;
#pragma unroll
  for (int i = 0; i < N; ++i) s = s * out[i] + 1;
  *out = s;
}
void run(float* out, int gpus) {
  auto launch = [&]<int N>() {
    for (int gpu : {0, 1}) fold<N><<<gpu, 1>>>(out);
    for (int gpu : std::views::iota(0, gpus)) fold<N><<<gpu, 1>>>(out);
  };
  launch.template operator()<4>();
}
