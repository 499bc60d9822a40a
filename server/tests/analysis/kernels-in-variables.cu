// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// Kernels and functions that only a variable template or a static member names.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

using Kernel = void (*)();

template <int N> __global__ void in_member() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> struct Sizes {
  static constexpr Kernel kernels[2] = {in_member<N>, in_member<N + 1>};
  static void run(int i) { kernels[i]<<<1, 1>>>(); }
};

template <int N> __global__ void after_class() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> void launch() { after_class<N><<<1, 1>>>(); }
template <int N> struct Launchers { static const Kernel all[2]; };
template <int N> const Kernel Launchers<N>::all[2] = {launch<N>, launch<N + 1>};

template <class T> __global__ void in_template() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> constexpr Kernel table[] = {in_template<T>};

template <class T> __global__ void in_lambda() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> auto starter = [] { in_lambda<T><<<1, 1>>>(); };

template <int N> __global__ void measured() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> int measure() { measured<N><<<1, 1>>>(); return 1; }
template <int N> const int blocks = measure<N>();

template <class T> __global__ void never_used() { TOO_NEW; }
template <class T> Kernel unused = never_used<T>;

int run(int i) {
  Sizes<1>::run(i);
  Launchers<1>::all[i]();
  table<int>[i]<<<1, 1>>>();
  starter<int>();
  return blocks<1>;
}

template <class T> __device__ T twice(T a) { TOO_NEW; return a + a; } //~ ptx-needs-newer-arch warning
template <class T> using Unary = T (*)(T);
template <class T> __device__ Unary<T> operation = twice<T>;
__global__ void apply(float* p) { *p = operation<float>(*p); }

template <int N> __global__ void in_member_table() { TOO_NEW; } //~ ptx-needs-newer-arch warning
using PlainKernel = void (*)();
struct MemberTables { template <int N> static inline PlainKernel table[1] = {in_member_table<N>}; };
void from_member_table(int i) { MemberTables::table<4>[i]<<<1, 1>>>(); }

// A static member that is specialised never gets the general initialiser.
template <class T> __global__ void for_any_type() { TOO_NEW; }
template <class T> __global__ void for_int() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> struct Chosen { static const PlainKernel kernel; };
template <class T> const PlainKernel Chosen<T>::kernel = for_any_type<T>;
template <> const PlainKernel Chosen<int>::kernel = for_int<int>;
void from_specialised_member() { Chosen<int>::kernel<<<1, 1>>>(); }

// These read as prototypes too.
template <int N> __global__ void behind_a_cast() { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <int N> __global__ void behind_a_call() { TOO_NEW; } //~ ptx-needs-newer-arch warning
struct Enrolment { Enrolment(PlainKernel); };
template <class T> T unchanged(T value) { return value; }
static Enrolment first_enrolment(static_cast<PlainKernel>(behind_a_cast<4>));
static Enrolment second_enrolment(unchanged(behind_a_call<4>));
