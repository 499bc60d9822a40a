// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// An object with no initialiser has the defaults of its members, until something may change it.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

struct Options {
  bool fast = false;
  __device__ void hurry() { fast = true; }
};
struct Made {
  bool fast;
  __host__ __device__ constexpr Made() : fast(false) {}
};
struct ByMethod { int n = 0; __device__ ByMethod() { set(); } __device__ void set() { n = 1; } };
struct ByThis { int n = 0; __device__ ByThis() { this->n = 1; } };
struct ByAnother { int n = 0; __device__ ByAnother() : ByAnother(1) {} __device__ ByAnother(int n) : n(n) {} };
struct ByAsm { int n = 0; __device__ ByAsm() { asm("mov.u32 %0, %%laneid;" : "=r"(n)); } };
struct Counted { mutable int n = 0; __device__ void count() const { ++n; } };
constexpr Options defaults;
template <class... T> __device__ void hurry_all(T&... all) { (all.hurry(), ...); }

__global__ void k(int n) {
  if (defaults.fast) TOO_NEW;
  constexpr Made made;
  if (made.fast) TOO_NEW;
  Options untouched;
  if (untouched.fast) TOO_NEW;
  Options assigned, by_method, lent, pointed_at;
  assigned.fast = n;
  if (assigned.fast) TOO_NEW; //~ ptx-needs-newer-arch warning
  by_method.hurry();
  if (by_method.fast) TOO_NEW; //~ ptx-needs-newer-arch warning
  hurry_all(assigned, lent);
  if (lent.fast) TOO_NEW; //~ ptx-needs-newer-arch warning
  *&pointed_at.fast = true;
  if (pointed_at.fast) TOO_NEW; //~ ptx-needs-newer-arch warning
}

__global__ void changed_by_their_classes() {
  ByMethod a;
  ByMethod braced{};
  ByThis b;
  ByAnother c;
  ByAsm d;
  Counted e;
  e.count();
  if (a.n && b.n && c.n && d.n && e.n) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (braced.n) TOO_NEW; //~ ptx-needs-newer-arch info
}
