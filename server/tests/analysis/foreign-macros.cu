// check: --cuda 12.8 -- -cubin -arch=sm_80
#include <framework/macros.h>

FRAMEWORK_BEGIN_NAMESPACE

class FRAMEWORK_API Layer {
  FRAMEWORK_NO_COPY(Layer)
  FRAMEWORK_INLINE std::size_t size() const { return 0; }
};

template <class T>
__global__ void __launch_bounds__(128, 2, 1) __cluster_dims__(2, 1, 1) k(T* FRAMEWORK_RESTRICT v, T* = nullptr, T zero = {}) {
  FRAMEWORK_UNROLL
  for (int i = 0; i < 4; ++i) v[i] = typename T::value_type{};
  FRAMEWORK_LOOP(i, 32) {
    asm("mov.b32 %[out], 1;" : [out] "=r"(v[i])); //~ asm-named-operand warning
  }
}

TEST(Layer, 2d_shapes) {
  FRAMEWORK_DISPATCH(type, "k", [&] { k<int> << <{1, 2}, 32 >> >(nullptr); });
}

FRAMEWORK_END_NAMESPACE

// Macros before a constructor or a kernel's name, and statements that lack their `;`.
struct Tile { int rows; LIB_HOST_DEVICE Tile(int rows) : rows(rows) {} };
__global__ void LIB_BOUNDS(256) bounded(int* p) { *p = 1; }
void launch_bounded(int* p, Tile& tile) {
  bounded<<<1, 1>>>(p);
  LIB_CHECK_LAUNCH
  tile.rows = 0;
  LIB_CHECK_LAUNCH
}
struct alignas(16) Row { int size; LIB_HOST_DEVICE Row(int size) : size(size) {} };

template <class T> __global__ void exported() { asm volatile("griddepcontrol.wait;"); } //~ ptx-needs-newer-arch warning
template <class T> struct Exporter { void run() { exported<T><<<1, 1>>>(); } };
template struct LIB_EXPORT Exporter<float>;
int larger(int a, int b) { return max BOOST_PREVENT_MACRO_SUBSTITUTION(a, b); }
