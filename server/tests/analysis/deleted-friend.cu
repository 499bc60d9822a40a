// check: --cuda 13.5 -- -c
// nvcc 13.5 compiles this file without `exchange`.
template <class T> struct Pinned {
  template <class U> friend void swap(Pinned& a, U& b) noexcept(sizeof(U{}) == 1) = delete;
  template <class U> friend void exchange(Pinned& a, U& b) noexcept(sizeof(U) == 1); //~ friend-template-noexcept warning
};
Pinned<int> pinned;
