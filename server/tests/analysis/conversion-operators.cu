// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// An object is converted by its own operator. One that no followed code calls gives an info.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__global__ void k(V v, float* p) { *p = v; }
}

namespace case2 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__global__ void k(V v, float* p) {
  float x = v;
  *p = x;
}
}

namespace case3 {
struct V {
  __device__ explicit operator bool() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__global__ void k(V v, float* p) {
  if (v) *p = 1;
}
}

namespace case4 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__global__ void k(V v, float* p) { *p = static_cast<float>(v); }
}

namespace case5 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__global__ void k(V v, float* p) { *p = (float)v * 2; }
}

namespace case6 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__device__ void g(float x, float* p) { *p = x; }
__global__ void k(V v, float* p) { g(v, p); }
}

namespace case7 {
template <class T>
struct S {
  __device__ operator T*() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    extern __shared__ int m[];
    return (T*)m;
  }
};
template <class T>
__global__ void k(T* p) {
  T* s = S<T>();
  *p = *s;
}
void h() { k<float><<<1, 1>>>(0); }
}

namespace case8 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__device__ float g(V v) { return v; }
__global__ void k(V v, float* p) { *p = g(v); }
}

namespace case9 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
__global__ void k(V v, float* p) { *p = v * 2.0f; }
}

struct Packed { unsigned bits; };
struct Unpacked { unsigned bits; __device__ operator Packed() const { TOO_NEW; return {bits}; } }; //~ ptx-needs-newer-arch warning
__global__ void assigned_to_a_class(Packed* to, Unpacked from) { *to = from; }

// An operator that gives a number leads on to no class.
struct Narrowed { short bits; };
struct ElementOfTensor { float* place; __device__ operator float&() { return *place; } };
__device__ inline float widened(float value) { TOO_NEW; return value; } //~ ptx-needs-newer-arch warning
__device__ inline float widened(Narrowed) { TOO_NEW; return 0; }
__global__ void widen(ElementOfTensor element, float* out) { *out = widened(element); }
