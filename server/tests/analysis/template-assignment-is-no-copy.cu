// check: --cuda 12.4 -- -cubin -arch=sm_80 -std=c++17
// The implicit copy assignment wins over a template, which gets only the info of any unused one.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Spot {
  int x;
  template <class Other> __device__ Spot& operator=(const Other& o) { TOO_NEW; x = o.x; return *this; } //~ ptx-needs-newer-arch info
};
__global__ void k(Spot* to, const Spot* from) { *to = *from; }

// Nor can the compiler's assignment take a number, in a class with no constructor.
struct Proxy { float* to; __device__ void operator=(float v) { TOO_NEW; *to = v; } }; //~ ptx-needs-newer-arch warning
__global__ void store(Proxy proxy, int n) { proxy = n; }

template <class T> struct Slot {
  T held;
  template <class U> __device__ void operator=(Slot<U>&& other) { TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void copy_slot(Slot<int>* slots) { slots[0] = slots[1]; }

// The compiler's assignment hides a base's.
struct Settable { __device__ void operator=(float) { TOO_NEW; } }; //~ ptx-needs-newer-arch info
struct Counter : Settable { __device__ Counter(int) {} };
__global__ void reset(Counter* counter) { *counter = 3; }

// Braces give a template no type.
struct Cleared {
  int x;
  template <class T> __device__ void operator=(const T&) { TOO_NEW; } //~ ptx-needs-newer-arch info
};
__global__ void clear(Cleared* cleared) { *cleared = {0}; }
