// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The type of the pointer that a kernel is made gives its template arguments, and picks its overload.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Cell { int v; __device__ void clear() { TOO_NEW; v = 0; } }; //~ ptx-needs-newer-arch warning
template <class T> __global__ void clear_all(T* cells) { cells->clear(); }
template <class... A> void launch(void (*kernel)(A...), A... arguments) { kernel<<<1, 1>>>(arguments...); }
template <class Other, class... A> void launch(Other&& kernel, A... arguments) {}
void run(Cell* cells) { launch(clear_all, cells); }

template <class T> __global__ void fill(Cell, T) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __global__ void fill(Cell*, T) { TOO_NEW; }
void run_overload() { launch(fill, Cell{}, 1); }

template <int Size, class T> __global__ void held(T*) {
  if (sizeof(T) == Size) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
template <class T> __global__ void cast(const T*) {
  if (sizeof(T) == 8) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
template <class T> using Reader = void (*)(const T*);
void run_pointers() {
  void (*kernel)(float*) = held<4>;
  kernel<<<1, 1>>>(nullptr);
  static_cast<Reader<double>>(&cast)<<<1, 1>>>(nullptr);
}

// The `const` of a method's type is not compared.
struct Table {
  __device__ void at(int) { TOO_NEW; } //~ ptx-needs-newer-arch info
  __device__ void at(int) const { TOO_NEW; } //~ ptx-needs-newer-arch info
};
using Getter = void (Table::*)(int) const;
__global__ void pick(Getter* out) { *out = static_cast<Getter>(&Table::at); }
