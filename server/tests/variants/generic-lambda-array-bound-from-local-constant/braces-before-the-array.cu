// flags: -c -std=c++17
// cuda: 12.4
template <int>
struct Stage {};
struct Depth {
  int value = 2;
};

template <class T>
__global__ void drain(T* out) {
  constexpr int kWidth = 16 / sizeof(T);
  auto store = [&](auto row, Stage<Depth{}.value>, T (&lanes)[kWidth]) { out[row] = lanes[0]; };  //~ here
  T lanes[kWidth] = {};
  store(threadIdx.x, {}, lanes);
}

void launch(float* out) { drain<<<1, 32>>>(out); }
