// check: --cuda 12.9 -- -arch=sm_80
// One function calls an operator by its name, and a later one by its sign.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Rows {
  __device__ Rows& operator++() { TOO_NEW; return *this; } //~ ptx-needs-newer-arch warning
  __device__ void skip() { operator++(); }
};
struct Columns { __device__ Columns& operator++() { TOO_NEW; return *this; } }; //~ ptx-needs-newer-arch warning
__device__ void next(Columns columns) { ++columns; }
__device__ void later(Columns columns) { next(columns); }
__global__ void walk(Rows rows, Columns columns) { rows.skip(); later(columns); }

__device__ int operator-(Rows, Rows) { return 1; }
__device__ int fold(int start, int (*)(Rows, Rows)) { return start; }
__global__ void passed(int* out) {
  *out = fold(1, operator-); //~ gap
  TOO_NEW; //~ ptx-needs-newer-arch warning
}

// With template arguments.
struct Sized { template <int N> __device__ void operator()(int) { if (N == 2) asm volatile("griddepcontrol.wait;"); } }; //~ ptx-needs-newer-arch warning
struct Typed { template <class T> __device__ void operator()() { asm volatile("griddepcontrol.wait;"); } }; //~ ptx-needs-newer-arch warning
template <class F> __device__ void with_int(F f) { f.template operator()<int>(); }
__global__ void with_arguments(Sized sized) { sized.operator()<2>(1); with_int(Typed{}); }
