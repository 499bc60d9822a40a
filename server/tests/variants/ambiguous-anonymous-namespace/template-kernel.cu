// flags: -c -std=c++17
// cuda: 12.4
namespace {
template <class T> __global__ void fill(T* to, T value) { to[threadIdx.x] = value; }
}

namespace tensor::random {
namespace {
constexpr unsigned seed = 7;
}
}

using namespace ::tensor::random; //~ here

void prepare(unsigned* state) { fill<<<1, 32>>>(state, seed); }
