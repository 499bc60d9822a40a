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

// One instance has an inner class of its own.
template <class T> struct Shape { struct Edge { static __device__ void draw() { TOO_NEW; } }; };
template <> struct Shape<int>::Edge { static __device__ void draw() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Body { struct Face; };
template <class T> struct Body<T>::Face { static __device__ void draw() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <> struct Body<int>::Face { static __device__ void draw() { TOO_NEW; } };
__global__ void drawn() { Shape<int>::Edge::draw(); Body<float>::Face::draw(); }

// A class inside a function has operators too.
__global__ void local(int* p) {
  struct Sum {
    int v;
    __device__ Sum operator+(Sum other) const { TOO_NEW; return {v + other.v}; } //~ ptx-needs-newer-arch warning
    __device__ Sum operator-(Sum other) const { TOO_NEW; return {v - other.v}; }
  };
  Sum a{p[0]}, b{p[1]};
  p[2] = (a + b).v;
}
