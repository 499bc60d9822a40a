// flags: -c -std=c++17
// cuda: 12.4
#include <array>

namespace stencil {
template <int Order> inline constexpr std::array<int, 3> offsets{-Order, 0, Order}; //~ here
}
