// check: --cuda 13.5 -- -c
// nvcc 13.5 compiles this file. The grammar lacks deleted friends.
template <class T> struct Pinned {
  template <class U> friend void swap(Pinned& a, U& b) noexcept(sizeof(U) == 1) = delete; //~ gap
};
Pinned<int> pinned;
