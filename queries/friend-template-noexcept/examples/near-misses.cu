// flags: -c -std=c++17
template <int Level> class Latch {
  // No condition.
  template <class F> friend void trip(Latch&, F&&) noexcept;
  // Defined here.
  template <class F> friend void arm(Latch&, F&&) noexcept(sizeof(F) == 1) {}
  // No template.
  friend void reset(Latch&) noexcept(Level > 0);
  // The condition belongs to a parameter.
  template <class F> friend void watch(F&&, void (*)() noexcept(true));
};

// The class is no template.
template <> class Latch<0> {
  template <class F> friend void poll(F&&) noexcept(true);
};
