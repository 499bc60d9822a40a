// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++20
// C++20 swaps the operands of a comparison, and writes a defaulted one from those of the members.
#include <compare>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Count { int v; __device__ bool operator==(int other) const { TOO_NEW; return v == other; } }; //~ ptx-needs-newer-arch info
__global__ void swapped(Count* p, bool* out) { *out = 1 == *p; }

struct Part { int v; __device__ bool operator==(const Part& other) const { TOO_NEW; return v == other.v; } }; //~ ptx-needs-newer-arch info
struct Whole { Part part; friend bool operator==(const Whole&, const Whole&) = default; };
__global__ void defaulted(Whole* p, bool* out) { *out = p[0] == p[1]; }

struct Piece {
  int v;
  constexpr __device__ bool operator==(const Piece& other) const { TOO_NEW; return v == other.v; } //~ ptx-needs-newer-arch info
  constexpr __device__ std::strong_ordering operator<=>(const Piece& other) const { return v <=> other.v; }
};
struct Ordered { Piece piece; __device__ auto operator<=>(const Ordered&) const = default; };
__global__ void implied(Ordered* p, bool* out) { *out = p[0] == p[1]; }
