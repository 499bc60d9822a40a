// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A class inside another can name itself, though its constructors have that name too.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Field {
  struct Wide {
    __device__ Wide() {}
    __device__ Wide halved() { return *this; }
    __device__ void store() { TOO_NEW; } //~ ptx-needs-newer-arch warning
  };
  static __device__ void reduce() { Wide value; value.halved().store(); }
};
__global__ void k() { Field<int>::reduce(); }
