// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// An explicit instantiation may be of a constructor, and a launch of a variable.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <int N> __global__ void k() {
  if (N == 1) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (N == 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (N == 3) TOO_NEW;
}
namespace data {
struct Page { template <class S> Page(int rows, S source); };
template <class S> Page::Page(int, S) { k<1><<<1, 1>>>(); }
template Page::Page(int rows, float source);
template <class T> struct Box { Box(int) { k<2><<<1, 1>>>(); } };
}
template data::Box<int>::Box(int);

struct Wide { __device__ void operator+(Wide) const { TOO_NEW; } };
template <bool FIRST> __global__ void gather(Wide*) {}
void start(Wide* p, bool is_first) {
  auto kernel = is_first ? gather<true> : gather<false>;
  kernel<<<1, 32>>>(p);
}
