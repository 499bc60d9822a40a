// flags: -c -std=c++17
template <class F> constexpr bool is_quiet = sizeof(F) == 1;

template <int Level> class Latch {
  bool done = false;

  template <int L, class F>
  friend void trip(Latch<L>&, F&&) noexcept(is_quiet<F>); //~ here
};
