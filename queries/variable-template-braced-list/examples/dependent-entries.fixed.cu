// flags: -c -std=c++17
struct Reach {
  int steps[2];
};

template <int Order> constexpr Reach reach = [] { return Reach{-Order, Order}; }(); //~ here
template <class T> __constant__ Reach stride = [] { return Reach{sizeof(T), 1}; }(); //~ here

__global__ void k(int* out) { *out = stride<float>.steps[*out]; }
int widest() { return reach<2>.steps[1]; }
