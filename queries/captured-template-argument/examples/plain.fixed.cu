// flags: -cubin -arch=sm_80 -std=c++17
#include <type_traits>

template <int Width>
void launch();

void run(std::integral_constant<int, 32> width) {
  auto start = [&] { launch<decltype(width){}>(); }; //~ here
  start();
}
