// check: --cuda 12.9 -- -arch=sm_80 -std=c++17
// A call that names nothing on the way to the instruction, and gets there by what it is given.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> __device__ void apply(T object) { object(); }

struct Returned { __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__device__ Returned make() { return {}; }
__global__ void copies() { auto first = make(); auto second = first; apply(second); }

struct Part { __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
struct Base { Part* part; };
struct Whole : Base { __device__ void run(); };
__device__ void Whole::run() { apply(*part); }
__global__ void members(Whole whole) { whole.run(); }

struct Element { __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__global__ void elements(Element (*all)[3]) { for (auto& one : *all) one(); }

struct Step { __device__ int operator()() { TOO_NEW; return 1; } }; //~ ptx-needs-newer-arch warning
__global__ void declarators(Step* steps, int* out) { auto a = steps, b = a + (*a)(); *out = b - steps; }

struct Captured { __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__global__ void captures(Captured given) { auto call = [kept = given](auto) mutable { kept(); }; call(1); }

__device__ void from_local_class() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void local() { struct Local { __device__ void operator()() { from_local_class(); } }; Local one; apply(one); }

__device__ void pointed_to() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <void (*Function)()> __device__ void call() { Function(); }
__global__ void constant() { constexpr auto function = pointed_to; call<function>(); }

// Operators that are defined outside their class are used wherever the class is.
template <class T> struct Box { __device__ T get() { TOO_NEW; return 1; } __device__ void operator()(); }; //~ ptx-needs-newer-arch warning
template <class T> __device__ T operator+(Box<T> box, int) { return box.get(); }
template <class T> __device__ void Box<T>::operator()() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void operators(Box<int> box, int* out) { *out = box + 1; apply(box); }

// The second variable is declared, though it stands between `<` and `>`.
struct Global { int value; __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
__device__ Global less = {1 < 2}, greater = {2 > 1};
__global__ void globals() { greater(); }

// A class template holds it under its own name, or takes it from a base.
struct Held { __device__ void operator()() const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Pair { T held; __device__ void copy(const Pair& other) { other.held(); } };
__global__ void own_name(Pair<Held> a, Pair<Held> b) { a.copy(b); }

struct Policy { __device__ void step() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Derived : T { using T::step; __device__ void run() { step(); } };
__global__ void from_base(Derived<Policy> derived) { derived.run(); }

struct Cell { __device__ void operator()() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
typedef Cell (&Cells)[2];
__device__ void first_of(Cells cells) { cells[0](); }
__global__ void array_reference(Cell (*cells)[2]) { first_of(*cells); }

__device__ void _() { TOO_NEW; } //~ ptx-needs-newer-arch warning
__global__ void underscore() { _(); }
