// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Which declaration a name means.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace versions {
inline namespace v1 {
__device__ inline void pick(long) { TOO_NEW; } //~ ptx-needs-newer-arch warning
}
__device__ inline void pick(int) { TOO_NEW; }
namespace v1 {
__device__ inline void reopened() { TOO_NEW; } //~ ptx-needs-newer-arch warning
}
__global__ void k() { versions::v1::pick(1); reopened(); }
}

namespace left {
namespace scalar { __device__ inline void add() { TOO_NEW; } }
namespace impl = scalar;
}
namespace right {
namespace packed { __device__ inline void add() { TOO_NEW; } } //~ ptx-needs-newer-arch warning
namespace impl = packed;
namespace chosen = impl;
__global__ void k() { chosen::add(); }
}

struct Basket { struct Item { static __device__ void make() { TOO_NEW; } }; }; //~ ptx-needs-newer-arch warning
struct Cart : Basket { struct Entry { static __device__ void fill() { Item::make(); } }; };

struct Base { __device__ void draw() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Derived : Base { using Parent = Base; __device__ void draw() { TOO_NEW; } };

struct status { int code; };
__device__ inline void status(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning

__device__ inline double dot(double3 a) { TOO_NEW; return a.x; } //~ ptx-needs-newer-arch warning
namespace sim {
template <class T> struct Vec { T x; };
template <class T> __device__ T dot(Vec<T> a) { TOO_NEW; return a.x; }
__global__ void k(double3* p) { p->x = dot(*p); }
}

__global__ void k(Derived d) { Cart::Entry::fill(); d.Base::draw(); d.Parent::draw(); status(1); }
