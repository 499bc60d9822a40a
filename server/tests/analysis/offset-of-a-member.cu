// check: --cuda 12.4 -- -c -arch=sm_80 -std=c++17
#include <cstddef>
struct Pair { int key, value; };
struct Row { int n; Pair pairs[16]; };
template <int N> size_t last() { return offsetof(Row, pairs[N - 1].value); } //~ offsetof-with-dependent-index warning
template <int N> size_t own() { return offsetof(Row, pairs[N].value); }
size_t both = last<2>() + own<2>();
