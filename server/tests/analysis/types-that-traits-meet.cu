// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// None of these types is lost.
#include <cub/block/block_reduce.cuh>
#include <type_traits>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> constexpr int kind = 0;
template <> constexpr int kind<long double> = 1;
template <> constexpr int kind<wchar_t> = 2;
struct OnlyDeclared;
typedef struct CUstream_st* Queue;
enum class Mode { plain };
constexpr size_t least(size_t a, size_t b) { return a < b ? a : b; }
template <size_t N, class T> using Limited = std::integral_constant<size_t, least(N, N * sizeof(T))>;

struct Row { __device__ void read() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Proxy {
  T held;
  __device__ Proxy<T>(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
  __device__ T* operator->() { TOO_NEW; return &held; } //~ ptx-needs-newer-arch warning
};
struct Cursor { __device__ Proxy<Row> operator->() const { return Proxy<Row>(0); } };
struct Total { float v; __device__ Total operator+(const Total& o) const { TOO_NEW; return {v + o.v}; } }; //~ ptx-needs-newer-arch warning

__global__ void k(Cursor cursor, Total* totals) {
  if constexpr (kind<float> != 0 || kind<int> != 0 || kind<long double> != 1) TOO_NEW;
  if constexpr (std::is_same_v<OnlyDeclared, int> || !std::is_same_v<Queue, cudaStream_t>) TOO_NEW;
  if constexpr (!std::is_same_v<std::add_lvalue_reference_t<Row>, Row&>) TOO_NEW;
  if constexpr (!std::is_same_v<std::underlying_type_t<Mode>, int>) TOO_NEW;
  if constexpr (std::is_empty_v<int> || !std::is_constructible_v<int, float&&>) TOO_NEW;
  if constexpr (Limited<2, int>::value != 2) TOO_NEW;
  cursor->read();
  __shared__ cub::BlockReduce<Total, 64>::TempStorage storage;
  totals[0] = cub::BlockReduce<Total, 64>(storage).Sum(totals[threadIdx.x]);
}

struct timeval;
#include <sys/time.h>
__global__ void defined_by_the_system(timeval) {}

template <class T> struct Pair { __device__ Pair<T> (larger)(int) const { TOO_NEW; return *this; } }; //~ ptx-needs-newer-arch warning
__global__ void no_constructor(Pair<int> pair) { pair.larger(1); }

template <class T> __device__ void report(T) {}
template <class T> __global__ void reporter(T status) { report(status); }
__device__ inline void report(cudaError_t) { TOO_NEW; } //~ ptx-needs-newer-arch warning
void report_success() { reporter<<<1, 1>>>(cudaError_t{}); }

struct Copied { __device__ Copied(const Copied&) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Lent { __device__ Lent(const Lent&) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Lender { Lent lent; __device__ Lent& get() { return lent; } };
__global__ void copy(Copied* from, Lender* lender) { Copied& first = *from; Copied mine(first); Lent own(lender->get()); }

// The device stores 8 of its 16 bytes.
__global__ void extended(double* out, int i) { __shared__ long double sums[4000]; sums[i] = *out; *out = sums[0]; } //~ gap
