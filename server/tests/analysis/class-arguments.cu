// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17 --extended-lambda
// The arguments of a class template that are deduced from what makes an object.
#define TOO_NEW asm volatile("griddepcontrol.wait;")

#include <array>
#include <tuple>
#include <type_traits>
#include <variant>

template <int CASE, class T> __global__ void is_float(T) {
  constexpr bool holds = std::is_same_v<typename T::Element, float>;
  if (CASE == 1 && holds) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (CASE == 2 && holds) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (CASE == 3 && holds) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (CASE == 4 && holds) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (CASE == 5 && holds) TOO_NEW; //~ ptx-needs-newer-arch warning
  if (!holds) TOO_NEW;
}
template <class T = float, int N = 1> struct Span {
  using Element = T;
  Span() {}
  Span(const Span&) = default;
  Span(T value) {}
  Span(T (&array)[N], bool is_owner) {}
};
template <class T> struct Text { using Element = T; template <class U> Text(U*) {} };
template <class U> Text(U*) -> Text<float>;
void spans(int* p) {
  is_float<1><<<1, 1>>>(Span(1.f));
  float values[4];
  Span of_array{values, true};
  is_float<2><<<1, 1>>>(of_array);
  Span copy = of_array;
  is_float<3><<<1, 1>>>(copy);
  Span by_default;
  is_float<4><<<1, 1>>>(by_default);
  is_float<5><<<1, 1>>>(Text{p});
}

template <class T> __global__ void is_int(T) {
  if constexpr (std::is_same_v<T, int>) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
void of_the_library() {
  std::tuple parts{1.f, 2};
  std::array all{1, 2};
  is_int<<<1, 1>>>(std::get<1>(parts));
  is_int<<<1, 1>>>(all[0]);
}

template <class... F> struct Overloaded : F... { using F::operator()...; };
template <class... F> Overloaded(F...) -> Overloaded<F...>;
template <class T> __global__ void other() {
  if constexpr (std::is_same_v<T, float>) TOO_NEW; //~ ptx-needs-newer-arch warning
  else TOO_NEW;
}
void visit(std::variant<int, float> v) {
  std::visit(Overloaded{[](int) {}, [](auto x) { other<decltype(x)><<<1, 1>>>(); }}, v);
}

// A base's bare name is the base itself, unless that depends on a parameter or the name is qualified.
template <class T> struct Boxed {
  __device__ Boxed(T) {}
  __device__ void show() {
    if constexpr (sizeof(T) == 1) TOO_NEW; //~ ptx-needs-newer-arch warning
    if constexpr (sizeof(T) == 2) TOO_NEW;
    if constexpr (sizeof(T) == 4) TOO_NEW; //~ ptx-needs-newer-arch warning
    if constexpr (sizeof(T) == 8) TOO_NEW; //~ ptx-needs-newer-arch warning
  }
};
template <class T> struct OnDependent : Boxed<T> {
  __device__ OnDependent() : Boxed<T>(0) {}
  __device__ void run() { Boxed wide(1.0); wide.show(); }
};
struct OnPlain : Boxed<int> {
  __device__ OnPlain() : Boxed(0) {}
  __device__ void run() { Boxed same(short{}); same.show(); ::Boxed narrow('c'); narrow.show(); }
};
__global__ void boxes() { OnDependent<short>().run(); OnPlain().run(); }
