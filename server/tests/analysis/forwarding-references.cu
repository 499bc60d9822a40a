// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// The `T` of a `T&&` is a reference for an lvalue, and a plain type for a temporary.
#include <utility>
#define TOO_NEW asm volatile("griddepcontrol.wait;")

template <class T> struct Kind { __device__ static void note() { TOO_NEW; } };
template <class T> struct Kind<T&> { __device__ static void note() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Kind<T&&> { __device__ static void note() { TOO_NEW; } };
template <class T> __device__ void note(T&&) { Kind<T>::note(); }

template <class T> struct Owned { __device__ static void note() { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> struct Owned<T&> { __device__ static void note() { TOO_NEW; } };
template <class T> __device__ void own(T&&) { Owned<T>::note(); }

__device__ inline void keep(int&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
__device__ inline void keep(int&&) { TOO_NEW; }
template <class T> __device__ void keep_later(T&& value) { keep(std::forward<T>(value)); }

__device__ inline void take(int&) { TOO_NEW; }
__device__ inline void take(int&&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> __device__ void take_later(T&& value) { take(static_cast<T&&>(value)); }

// `T&&` as a template's argument keeps its kind.
__device__ inline void give(const int&) { TOO_NEW; }
__device__ inline void give(int&&) { TOO_NEW; } //~ ptx-needs-newer-arch warning
template <class T> struct Kept { T value; __device__ void pass() { give(std::forward<T>(value)); } };
template <class T> __device__ void give_later(T&& value) { Kept<T&&>{std::forward<T>(value)}.pass(); }

struct Limits { enum Kind { most }; };
template <class T> __device__ void sort_out(T&& value) {
  if constexpr (std::is_lvalue_reference_v<T>) TOO_NEW;
  if constexpr (!std::is_rvalue_reference_v<T&&>) TOO_NEW;
}

struct Reader {
  __device__ void operator()() { TOO_NEW; }
  __device__ void operator()() const { TOO_NEW; } //~ ptx-needs-newer-arch warning
};
template <class F> __device__ void call(F&& function) { static_cast<F&&>(function)(); }

__global__ void k(int n, Limits* limits, const Reader reader) {
  note(n); own(1); keep_later(n); take_later(1); give_later(1); sort_out(limits->most); call(reader);
}

template <class T> struct Bare { using type = T; };
template <class T> struct Bare<T&> { using type = T; };
struct Task { __host__ __device__ void run() const { TOO_NEW; } }; //~ ptx-needs-newer-arch warning
template <class T> __global__ void run_task(T task) { task.run(); }
void start(Task& task) { run_task<Bare<decltype(task)>::type><<<1, 1>>>(task); }

// A call's result may be a reference of either kind.
struct Part { __device__ Part(const Part&) { TOO_NEW; } }; //~ ptx-needs-newer-arch info
struct Whole { Part part; __device__ Part& get() { return part; } };
__global__ void results(Whole* whole, int n) {
  decltype(whole->get()) part = whole->get();
  if constexpr (std::is_same_v<decltype(std::move(n)), int&&>) TOO_NEW; //~ ptx-needs-newer-arch info
}
