// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Ways in which libraries of expression templates choose their kernel.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

namespace type { const int cheap = 1; const int costly = 2; }
template <class Self, int kind> struct Expression {};
struct Sum : Expression<Sum, type::cheap> {};
template <class E> __global__ void assign_cheap() { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Vector {
  Vector(int);
  template <class E> void operator=(const Expression<E, type::cheap>&) { assign_cheap<E><<<1, 1>>>(); }
};
void assign(Vector to, Sum from) { to = from; }

template <class... T> struct List {};
template <class... T> __global__ void of_many() { TOO_NEW; }
template <class T> __global__ void of_one() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class... T> void reduce(List<T...>) { of_many<T...><<<1, 1>>>(); }
template <class T> void reduce(List<T>) { of_one<T><<<1, 1>>>(); }
void reduce_one() { reduce(List<int>{}); }

enum class Fusion : bool { off, on };
template <bool B, class Signature = float(int)> struct Plan { static constexpr bool is_fused = B; };
template <Fusion F> __global__ void planned() {
  typedef __decltype(F) Same;
  if constexpr (Plan<static_cast<bool>(F)>::is_fused) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
template __global__ void planned<Fusion::on>();
