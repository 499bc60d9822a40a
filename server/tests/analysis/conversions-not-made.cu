// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// These conversion operators are never called, so they give no more than an info.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
  __device__ operator int() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
};
__global__ void k(V v, float* p) { *p = v; }
}

namespace case2 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
};
__device__ void g(V, float*) {}
__device__ void g(float, float*) {}
__global__ void k(V v, float* p) {
  g(v, p);
  V w = v;
  (void)w;
  auto x = v;
}
}

namespace case3 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
};
__device__ float operator*(V, float) { return 2; }
__global__ void k(V v, float* p) { *p = v * 2.0f; }
}

namespace case4 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
  __device__ V operator-() const { return *this; }
  __device__ bool operator!() const { return true; }
};
__global__ void k(V v, V* p) {
  *p = -v;
  if (!v) *p = v;
}
}

namespace case5 {
template <class T>
struct S {
  __device__ operator T*() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 0;
  }
  __device__ operator const T*() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
};
template <class T>
__global__ void k(T* p) {
  const T* s = S<T>();
  p[0] = s ? 1 : 0;
}
void h() { k<float><<<1, 1>>>(0); }
}

namespace case6 {
struct V {
  __device__ operator float() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
};
template <class T>
__device__ void g(T t, float*) {}
__global__ void k(V v, float* p) {
  g(v, p);
  if (false) *p = v;
  *p = sizeof(v + 1);
}
}

namespace case7 {
struct V {
  __device__ operator int() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
};
__device__ V same(V v) { return v; }
__device__ const V& ref(const V& v) { return v; }
__device__ auto ded(V v) { return v; }
__global__ void k(V v) {
  same(v);
  ref(v);
  ded(v);
  auto l = [&] { return v; };
  l();
}
}

namespace case8 {
struct V {
  __device__ operator bool() const {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 1;
  }
};
__global__ void k(V a, V b, V* p, int n) { *p = n ? a : b; }
}
