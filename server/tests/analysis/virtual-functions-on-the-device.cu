// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// The table of an object on the heap keeps its virtual functions. Others may be dropped.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace case1 {
struct B {
  __device__ virtual int f() {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
  __device__ virtual int g() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
struct A : B {
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 2;
  }
  __device__ int g(int) {
    TOO_NEW;
    return 3;
  }
};
__global__ void k(B** p) { *p = new A(); }
}

namespace case2 {
struct B {
  __device__ virtual int f() {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
  __device__ virtual int g() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 1;
  }
};
struct A : B {
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 2;
  }
};
__global__ void k(int* p) {
  B* b = new A();
  *p = b->f();
  delete b;
}
}

namespace case3 {
struct B {
  __device__ virtual int f() {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 0;
  }
};
struct A : B {
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 2;
  }
};
__global__ void k(int* p) {
  A a;
  *p = a.f();
}
}

namespace case4 {
struct B {
  __device__ virtual int f() = 0;
};
struct A : B {
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch info
    return 2;
  }
};
__global__ void k(A* a, int* p) { *p = a->f(); }
}

namespace case5 {
struct B {
  __device__ virtual int f() = 0;
};
struct A : B {
  __device__ int f();
};
__device__ int A::f() {
  TOO_NEW; //~ ptx-needs-newer-arch warning
  return 2;
}
__global__ void k(B** a) { a[0] = new A; }
}

namespace case6 {
struct B {
  __device__ virtual int f() = 0;
};
struct A : B {
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 2;
  }
};
struct H : B {
  B* m;
  __device__ H(B* x) : m(x) {}
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return m->f();
  }
};
__global__ void k(B** a) { a[0] = new H(new A); }
}

namespace case7 {
struct B {
  __device__ virtual int f() = 0;
};
struct A final : B {
  __device__ int f() {
    TOO_NEW; //~ ptx-needs-newer-arch warning
    return 2;
  }
};
__global__ void k(A* a, int* p) { *p = a->f(); }
}
