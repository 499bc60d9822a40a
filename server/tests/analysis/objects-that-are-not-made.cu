// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20 -rdc=true
// Constructors, destructors and operators that only seem to run.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <numbers>
#include <thrust/pair.h>

// Only a caller in another file destroys the result.
struct Result { int v; __device__ Result(int x) : v(x) {} __device__ ~Result() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
__device__ Result probe(int t) { return Result(t); }

struct Used { int v; __device__ Used(int x) : v(x) {} __device__ ~Used() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__device__ Used make(int t) { return {t}; }
__global__ void destroys(int* out) { *out = make(*out).v; }

struct Direction { float x; };
struct Position { float x; Position() = default; __device__ Position(const Direction& d) : x(d.x) { TOO_NEW; } }; //~ ptx-needs-newer-arch info
__global__ void ends(const thrust::pair<Position, Position>* segment, float* out) {
  auto [from, to] = *segment;
  *out = from.x + to.x;
}

template <class T> struct Range { T low, high; };
namespace std::numbers { template <> inline constexpr Range<float> pi_v<Range<float>> = {3.14f, 3.15f}; }
template <class T> __device__ Range<T> operator/(Range<T> range, int) { TOO_NEW; return range; } //~ ptx-needs-newer-arch info
template <class T> __device__ T turn(T angle) { return angle + std::numbers::pi_v<T> / 4; }
__global__ void quarter(float* out) { *out = turn(*out); }
