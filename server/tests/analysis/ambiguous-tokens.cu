// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// Code that the grammar alone would reject or misread.
#include <type_traits>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <bool Wide> __device__ void load() { if constexpr (Wide) TOO_NEW; } //~ ptx-needs-newer-arch warning
template <bool Wide> __device__ void store() { if constexpr (Wide) TOO_NEW; }
template <int N> __global__ void copy() { load<N >= 4>(); store<N >= 16 && N != 3>(); }
template __global__ void copy<8>();

struct Fast { static __device__ void run() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Slow { static __device__ void run() { TOO_NEW; } };
template <class T, std::enable_if_t<sizeof(T) >= 4, int> = 0, bool Big = sizeof(T) >= 64>
__global__ void pick(T) { std::conditional_t<sizeof(T) >= 8 && !Big, Fast, Slow>::run(); }
void launch() { pick<<<1, 1>>>(1.0); }

// These angle brackets are comparisons.
__device__ void between() { TOO_NEW; }
template <int A, int B> __global__ void compare() { if (A < 0 && B >= 0 || B > 9) between(); }
template __global__ void compare<1, 2>();

// A macro's operators are those of the class.
#define ACCESSORS __device__ int operator()() const { return (*this)[0]; } __device__ int operator[](int) const { return step(); }
__device__ inline int step() { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
struct Row { ACCESSORS };
__global__ void read(Row row, int* out) { *out = row(); }

__device__ int limit(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ int start(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
struct Cell { __device__ int operator ( ) (int) const { TOO_NEW; return 1; } }; //~ ptx-needs-newer-arch warning
__device__ int last(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ int scale(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__global__ void bounded(int* out, int x, int n, Cell cell) {
  if (x < 0 || limit(x) > (n - 1)) return;
  int first(start(x));
  out[first] = cell(x);
  while (x < last(n) && x > -1) x = out[x];
  for (int i(n * scale(x)); i < n; ++i) out[i] = 0;
}

constexpr int kMost = 3;
__device__ int count(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ int seed() { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__global__ void limited(int* out, int x) {
  if (kMost < x || count(x) > (x)) return;
  const int& value(seed());
  *out = value;
}

__device__ void all_of(bool, bool, bool) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __device__ T pass(T value) { return value; }
struct Holder { bool fetch; __device__ Holder(int) : fetch(true) { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <bool B> __device__ void fetch(int) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <bool A, class... T> __global__ void look_alikes(int a, int n, T... rest) {
  all_of(a < 2, n >= 2, n > a);
  Holder holder(pass<T>(rest)...);
  if (holder.fetch) fetch<A && A>(a);
}
void start_them() {
  extern int on_exit_call(Holder* holder, void (*handler)(void));
  look_alikes<true><<<1, 1>>>(1, 2, 3);
}

__device__ bool on_the_right(int) { TOO_NEW; return true; } //~ ptx-needs-newer-arch warning
__global__ void short_circuit(int a, int b) { a && on_the_right(b); }

__device__ int in_the_middle(int) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__device__ int either(bool, bool) { TOO_NEW; return 1; } //~ ptx-needs-newer-arch warning
__global__ void two_arguments(int* out, int a, int b) { *out = either(a < in_the_middle(b), b > (a)); }

struct Moved { __device__ void use() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__global__ void reference() { typedef Moved T; T && moved = T{}; moved.use(); }

template <int N, int M = N < 4 ? N : 4> __device__ void at_most_four() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void default_argument() { at_most_four<1>(); }

struct Key {
  __device__ bool operator==(const Key&) const { TOO_NEW; return true; } //~ ptx-needs-newer-arch warning
  __device__ bool operator!=(const Key& other) const { return !operator==(other); }
};
__global__ void differ(Key a, Key b, int* out) { *out = a != b; }
