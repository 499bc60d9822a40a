// check: --cuda 12.8 -- -c -std=c++20
template <class T> struct Gate {
  friend void open(Gate&, auto key) noexcept(sizeof(key) > 1); //~ friend-template-noexcept warning
  friend void close(Gate&, auto key) noexcept;
};
Gate<int> gate;
