// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Functors and operators that only a library's class calls.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <cuda/std/utility>
#include <functional>
#include <nvfunctional>
#include <thread>
#include <thrust/iterator/transform_iterator.h>

struct Negate { __device__ int operator()(int x) const { TOO_NEW; return -x; } }; //~ ptx-needs-newer-arch warning
struct Input { thrust::transform_iterator<Negate, int*> values; };
__global__ void read(Input input, int* p) { *p = input.values[1]; }

struct Key { __device__ bool operator<(const Key&) const { TOO_NEW; return true; } }; //~ ptx-needs-newer-arch info
__global__ void compare(cuda::std::pair<Key, int>* pairs, bool* p) { *p = pairs[0] < pairs[1]; }

struct Task { __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
__global__ void wrap() {
  nvstd::function<void()> task = Task{};
  task();
}

template <class T> __global__ void on_thread() { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Worker { template <class T> void operator()(T) { on_thread<T><<<1, 1>>>(); } };
template <class T> __global__ void timed() { TOO_NEW; } //~ ptx-needs-newer-arch info
void benchmark(std::function<void(int)>);
void run() {
  std::thread(Worker{}, 1).join();
  benchmark([](auto x) { timed<decltype(x)><<<1, 1>>>(); });
}
