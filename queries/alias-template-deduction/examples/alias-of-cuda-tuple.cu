// flags: -c -std=c++20
#include <cuda/std/tuple>

template <class... Ts>
using Record = cuda::std::tuple<Ts...>;

int first(int id, float weight) {
  Record record{id, weight};  //~ here
  return cuda::std::get<0>(record);
}
