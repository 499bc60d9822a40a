// flags: -cubin -arch=sm_80 -std=c++17
#include <type_traits>

template <bool Causal, bool Masked>
void launch();

template <class F>
void with_bool(bool value, F f) { value ? f(std::true_type{}) : f(std::false_type{}); }

void run(bool is_causal, bool is_masked) {
  with_bool(is_causal, [&](auto causal) {
    with_bool(is_masked, [&](auto masked) {
      launch<decltype(causal){}, masked>(); //~ here
    });
  });
}
