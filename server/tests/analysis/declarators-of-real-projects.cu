// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Plain C++ that the grammar rejects, or that looks like an unknown macro.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <string>
using namespace std::string_literals;
std::string banner() { return "one"s "two"s; }

int const ROW_SIZE{200};
template <int... N> constexpr int PRODUCT = (N * ...);
using IT = int;
IT constexpr LIMIT = PRODUCT<2, 100>;

__device__ bool first() { TOO_NEW; return true; } //~ ptx-needs-newer-arch warning
__global__ void k(bool* flags) {
  bool& picked(first() ? flags[0] : flags[1]);
  picked = int(flags[2]) & int(flags[3]);
  if constexpr (ROW_SIZE == LIMIT) TOO_NEW; //~ ptx-needs-newer-arch warning
}

#if _DEBUG
#define RUN(kernel, arguments) { kernel<<<1, 1>>> arguments; cudaDeviceSynchronize(); }
#else
#define RUN(kernel, arguments) { kernel<<<1, 1>>> arguments; }
#endif
template <class T> __global__ void clear(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
void run(float* p) { RUN(clear, (p)); }
