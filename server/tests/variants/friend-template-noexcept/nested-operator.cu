// flags: -c -std=c++17
// cuda: 12.4
#define NOTHROW_IF(condition) noexcept(condition)

template <class T> struct Grid {
  class Cursor {
    T* at;
    template <class Step>
    friend __host__ __device__ auto operator+=(Cursor&, Step) NOTHROW_IF(sizeof(Step) <= 8) -> Cursor&; //~ here
  };
};
