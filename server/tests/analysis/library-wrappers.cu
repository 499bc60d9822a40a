// check: --cuda 12.8 -- -cubin -arch=sm_60 -std=c++17
// A tuple or an optional is at least as large as what it holds.
#include <cuda/std/optional>
#include <cuda/std/tuple>
struct Weights { float w[2000]; };
__global__ void tupled(cuda::std::tuple<Weights, int> arguments) {} //~ kernel-parameter-overflow error
__global__ void optional(cuda::std::optional<Weights> weights) {} //~ kernel-parameter-overflow error
