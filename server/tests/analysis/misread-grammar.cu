// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Valid code that the grammar rejects, or reads as something else.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <utility>

template <int N> struct Mask { static constexpr int WORDS = N; };
template <int N> constexpr __device__ int half_of(int n) { return n / N; }
__global__ void bounds(int* p) {
  for (int i = 0; i < Mask<0>::WORDS; ++i) TOO_NEW;
  for (int i = 0; i < ::Mask<2>::WORDS - 2; ++i) TOO_NEW;
  for (int i = 0; i < half_of<2>(1); ++i) TOO_NEW;
  for (int i = 0; i < Mask<2>::WORDS; ++i) TOO_NEW; //~ ptx-needs-newer-arch warning
  for (int i = 0; i < half_of<Mask<Mask<2>::WORDS>::WORDS>(4); ++i) TOO_NEW; //~ ptx-needs-newer-arch warning
  std::pair<Mask<1>, Mask<Mask<2>::WORDS>>* nested;
}

template <bool WIDE> struct Tile {
  static constexpr int PADDING = WIDE ? (Mask<4>::WORDS + 1) : 0;
};
__global__ void padded() {
  if (Tile<true>::PADDING == 5) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (Tile<false>::PADDING == 5) TOO_NEW;
}

// A member template as a template's argument.
template <class T, int N> struct Row {};
template <class T, template <int> class Order> struct Shuffle {};
template <class T, int N, template <int> class Order> struct Shuffle<Row<T, N>, Order> {
  static __device__ void go() { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
template <int N> struct Rotation { template <int I> struct At {}; };
template <int N> __global__ void shuffled() { Shuffle<Row<int, N>, Rotation<N>::template At>::go(); }
template __global__ void shuffled<2>();

#define EXPECT(test) switch (0) case 0: default: if (const bool holds = (test)) ; else __trap()
__device__ bool probe() { TOO_NEW; return true; } //~ ptx-needs-newer-arch warning
__global__ void expects() { EXPECT(probe()); }

struct Base { __device__ Base& operator=(const Base&) { TOO_NEW; return *this; } Base(int); }; //~ ptx-needs-newer-arch warning
struct Derived : Base {
  friend Base::Base(int);
  [[nodiscard]] friend __device__ bool operator==(Derived, Derived) { return true; }
  __device__ void take(const Base& other) { this->Base::operator=(other); }
};
struct Limits { int most; } const LIMITS{};
struct Sizes { int most = 1; } const SIZES;
template <class... T> __device__ void touch(T* const... pointers) { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Buffers { template <int N> __device__ float* at() const { TOO_NEW; return nullptr; } }; //~ ptx-needs-newer-arch warning
__global__ void declarations(Derived* derived, Buffers buffers) {
  derived->take(derived[1]);
  float* none(0);
  const float* first(buffers.template at<(1 << 1)>());
  touch(none, first);
}

template <class T> struct Below {};
template <class It, class Order = Below<decltype(std::declval<It>().operator*())>>
__device__ void sorted(It) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class O> __device__ auto reset(O& o) -> decltype(o.level = 0, void()) { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Step { int level; __device__ int operator*() const { return 0; } };
__global__ void tests(Step step) { sorted(step); reset(step); }
