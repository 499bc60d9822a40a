// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// Lists of template arguments inside others are not read as comparisons.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Add {};
template <int> struct Operand {};
template <class...> struct Tree {};

template <class T> __global__ void passed(T) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> void pass(T tree) { passed<<<1, 1>>>(tree); }
void by_call() { pass<Tree<Add, Operand<1>, Operand<2>>>(Tree<Add, Operand<1>, Operand<2>>()); }

template <class T> __global__ void made(T) { TOO_NEW; } //~ ptx-needs-newer-arch warning
void by_temporary() { made<<<1, 1>>>(Tree<Add, Operand<1>, Operand<2>>{}); }

template <class T> __global__ void listed() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> void list() { listed<T><<<1, 1>>>(); }
template void list<Tree<Add, Operand<1>, Tree<Add, Add, Operand<2>>>>();

// Nor are comparisons read as a list.
template <class T> struct Range { static constexpr int low = 1, high = 9; };
__global__ void outside(int x) {
  bool below = x < Range<int>::low, above = x > Range<int>::high;
  if (below || above) TOO_NEW; //~ ptx-needs-newer-arch warning
}
