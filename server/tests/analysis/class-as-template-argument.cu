// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20
#define TOO_NEW asm volatile("griddepcontrol.wait;")
struct Config { int rows = 64; bool early = false; bool late = false; };
template <Config C> __device__ void step() {
  if constexpr (C.early) TOO_NEW;
  if constexpr (C.late) TOO_NEW; //~ ptx-needs-newer-arch warning
}
template <Config C> __global__ void k() { step<C>(); }
constexpr Config kWide{128};
void run() {
  k<Config{.rows = 32, .late = true}><<<1, 1>>>();
  k<kWide><<<1, 1>>>();
}
struct Width { int n; __host__ __device__ constexpr operator int() const { return n; } };
template <int N> struct Tile { static __device__ void run() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
template <> struct Tile<4> { static __device__ void run() {} };
__global__ void converted() { Tile<Width{4}>::run(); }
