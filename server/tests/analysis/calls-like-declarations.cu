// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Calls that read like declarations, and declarations that read like something else.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Step { __device__ void operator()(int) const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Weight { __device__ float operator()(int) const { TOO_NEW; return 1; } }; //~ ptx-needs-newer-arch warning
struct Flag { __device__ bool operator and(const Flag&) const { TOO_NEW; return true; } }; //~ ptx-needs-newer-arch warning
__global__ void calls(Step* steps, Weight weight, Flag flag, int i, float* sum) {
  steps[i](i);
  *sum += i * weight(0);
  *sum += flag and flag;
}

template <class T> __device__ T (larger)(T a, T b) { TOO_NEW; return a > b ? a : b; } //~ ptx-needs-newer-arch warning
__device__ inline void chosen(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void (*choose(int))(int) { return chosen; }
__global__ void declarators(int* p, void (**out)(int)) {
  *p = (larger)(p[0], p[1]);
  *out = choose(1);
}

template <class T> struct Box { T value; };
template <class T> __global__ void add() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> Box<T> operator+(Box<T> a, Box<T>) { add<T><<<1, 1>>>(); return a; }
template Box<int> operator+<int>(Box<int>, Box<int>);

__global__ void constant_object() {
  struct Local {
    __device__ void run() const { TOO_NEW; } //~ ptx-needs-newer-arch warning
    __device__ void run() { TOO_NEW; }
  } const local{};
  local.run();
}

// Only what stands in the parentheses tells an object from a prototype.
template <class T> __global__ void entered(T*) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __global__ void offered(T*) { TOO_NEW; }
template <class T> struct Entry { Entry(int blocks) { entered<T><<<blocks, 1>>>(nullptr); } };
template <class T> struct Offer { Offer(int blocks) { offered<T><<<blocks, 1>>>(nullptr); } };
const int block_count = 3;
static Entry<int> entry(block_count);
Offer<int> make_offer(Step);

// Empty parentheses declare a function, in a block too.
struct Unmade { __device__ Unmade() { TOO_NEW; } }; //~ ptx-needs-newer-arch info
__global__ void declares() { Unmade made(); }

template <int N> __global__ void listed() {
  if (N == 1) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (N == 2) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (N == 3) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (N == 4) TOO_NEW; //~ ptx-needs-newer-arch warning
}
struct Listing { Listing(void (*)()); Listing(int, void (*)()); };
static Listing first(listed<1>);
Listing second(int(block_count) + 1, listed<2>);
void lists() { Listing third(listed<3>); }
enum Status { done };
enum Status launches() { listed<4><<<1, 1>>>(); return done; }
