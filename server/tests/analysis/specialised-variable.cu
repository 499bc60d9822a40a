// check: --cuda 12.8 -- -cubin -arch=sm_80 -std=c++17
// A specialisation of a variable template has a size of its own.
template <class T> __constant__ T table[10000];
template <> __constant__ double table<double>[100];
__global__ void look(double* out, int n) { *out = table<double>[n] + table<float>[n]; }
