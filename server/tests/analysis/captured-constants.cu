// check: --cuda 12.2 -- -cubin -arch=sm_80 -std=c++17
// Which captured variables crash the front end as template arguments.
#include <ATen/Dispatch.h>
#include <type_traits>

template <int N> void launch();
template <class T> void fill();

void run(at::ScalarType kind) {
  constexpr int rows = 256;
  const int columns = 16;
  constexpr std::integral_constant<int, 2> tag{};
  [&rows, columns, tag] { launch<rows>(); launch<columns>(); launch<tag>(); }();
  const std::integral_constant<int, 2> only_const{};
  [&] { launch<only_const>(); }(); //~ captured-template-argument warning
  auto scalar_t = kind;
  AT_DISPATCH_FLOATING_TYPES(scalar_t, "fill", ([&] { fill<scalar_t>(); }));
}
